"""Chooses the engine. A local one starts when it is first needed, and then keeps running."""

from pathlib import Path

import bpy
from bpy.types import Context

from ..preferences import get_preferences
from .endpoint import EngineEndpoint
from .installer.local_engine import find_engine_python
from .process import EngineProcess
from .remote import RemoteEngine

_engines: dict[tuple[str, str], EngineProcess] = {}
"""At most one process, keyed by the paths of its interpreter and its SAM checkpoint."""


def get_engine(context: Context) -> EngineEndpoint:
    """The remote engine if the preferences name an address, and otherwise the local one."""
    preferences = get_preferences(context)
    if not preferences.engine_address.strip():
        return ensure_local_engine(context)
    stop()
    return RemoteEngine(preferences.engine_address, preferences.engine_token)


def ensure_local_engine(context: Context) -> EngineProcess:
    """Starts a new engine if the last one has died, or the preferences now ask for another."""
    preferences = get_preferences(context)
    python, checkpoint = paths = find_engine_python(context), bpy.path.abspath(preferences.sam_checkpoint)
    if paths not in _engines or not _engines[paths].is_running():
        stop()
        _engines[paths] = EngineProcess(python, Path(bpy.app.tempdir) / "surefoot_engine.log", checkpoint)
    return _engines[paths]


def stop() -> None:
    while _engines:
        _engines.popitem()[1].stop()
