"""Chooses the engine. A local one starts once there is something to restore, and then keeps running."""

import os
from contextlib import suppress
from pathlib import Path

import bpy
from bpy.types import Context

from ..core.errors import SurefootError
from ..preferences import get_preferences
from .endpoint import EngineEndpoint
from .local import describe_engine, needs_compiling, uses_own_engine
from .process import EngineProcess
from .remote import RemoteEngine

_engines: list[EngineProcess] = []
"""At most one."""


def get_engine(context: Context) -> EngineEndpoint:
    """The remote engine if the preferences name an address, and otherwise the local one."""
    preferences = get_preferences(context)
    if not preferences.engine_address.strip():
        return ensure_local_engine(context)
    stop()
    return RemoteEngine(preferences.engine_address, preferences.engine_token)


def ensure_local_engine(context: Context) -> EngineProcess:
    """Starts a new engine if the last one has died, or the preferences now ask for another."""
    setup = describe_engine(context)
    if not (_engines and _engines[0].setup == setup and _engines[0].is_running()):
        stop()
        _engines.append(EngineProcess(setup, Path(os.path.realpath(bpy.app.tempdir), "surefoot_engine.log")))
    return _engines[0]


def warm_up(context: Context) -> None:
    """Starts the zip's engine, so that it loads and compiles before the click. One that has died is left alone."""
    if not _engines and uses_own_engine(context):
        with suppress(SurefootError):  # Restore gives the reason
            ensure_local_engine(context)


def stop() -> None:
    while _engines:
        _engines.pop().stop()


def attach() -> None:
    """The first start after an install takes several times as long as the later ones, so it begins at once."""
    with suppress(SurefootError, OSError, KeyError):  # a script can enable the add-on without its preferences
        if uses_own_engine(bpy.context) and needs_compiling(bpy.context):
            warm_up(bpy.context)


def detach() -> None:
    stop()
