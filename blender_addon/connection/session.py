"""The one engine of this Blender: started when first needed, and kept warm."""

from pathlib import Path

import bpy
from bpy.types import Context

from ..installer.engine import engine_python
from ..preferences import preferences
from .engine import Engine
from .process import EngineProcess
from .remote import RemoteEngine

_engines: dict[tuple[str, str], EngineProcess] = {}
"""At most one, under the paths of its interpreter and its SAM checkpoint."""


def chosen_engine(context: Context) -> Engine:
    chosen = preferences(context)
    if not chosen.engine_address.strip():
        return running_engine(context)
    stop()
    return RemoteEngine(chosen.engine_address, chosen.engine_token)


def running_engine(context: Context) -> EngineProcess:
    """Starts a new engine if the last one has died, or the preferences now ask for another."""
    chosen = preferences(context)
    python, checkpoint = paths = engine_python(context), bpy.path.abspath(chosen.sam_checkpoint)
    if paths not in _engines or not _engines[paths].is_running():
        stop()
        _engines[paths] = EngineProcess(python, Path(bpy.app.tempdir) / "surefoot_engine.log", checkpoint)
    return _engines[paths]


def stop() -> None:
    while _engines:
        _engines.popitem()[1].stop()
