"""The one engine of this Blender: started when first needed, and kept warm."""

from pathlib import Path

import bpy
from bpy.types import Context

from ..core.errors import SurefootError
from ..preferences import preferences
from .process import EngineProcess

_engines: dict[tuple[str, str], EngineProcess] = {}
"""At most one, under the paths of its interpreter and its SAM checkpoint."""


def running_engine(context: Context) -> EngineProcess:
    """Starts a new engine if the last one has died, or the preferences now ask for another."""
    chosen = preferences(context)
    python, checkpoint = paths = bpy.path.abspath(chosen.engine_python), bpy.path.abspath(chosen.sam_checkpoint)
    if not python:
        raise SurefootError("No engine is set. In Surefoot's preferences, name a Python that has surefoot installed.")
    if paths not in _engines or not _engines[paths].is_running():
        stop()
        _engines[paths] = EngineProcess(python, Path(bpy.app.tempdir) / "surefoot_engine.log", checkpoint)
    return _engines[paths]


def stop() -> None:
    while _engines:
        _engines.popitem()[1].stop()
