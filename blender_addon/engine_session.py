"""The one engine of this Blender: started when first needed, and kept warm."""

from pathlib import Path

import bpy
from bpy.types import Context

from .core.errors import SurefootError
from .engine_process import EngineProcess
from .preferences import preferences

_engines: dict[str, EngineProcess] = {}
"""At most one, under the path of its interpreter."""


def running_engine(context: Context) -> EngineProcess:
    """Starts a new engine if the last one has died, or the preferences now name another interpreter."""
    python = bpy.path.abspath(preferences(context).engine_python)
    if not python:
        raise SurefootError("No engine is set. In Surefoot's preferences, name a Python that has surefoot installed.")
    if python not in _engines or not _engines[python].is_running():
        stop()
        _engines[python] = EngineProcess(python, Path(bpy.app.tempdir) / "surefoot_engine.log")
    return _engines[python]


def stop() -> None:
    while _engines:
        _engines.popitem()[1].stop()
