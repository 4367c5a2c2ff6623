"""Restore Physics, from the click to the keys."""

from bpy.types import Context

from .baking import bake_restoration
from .clip import Clip, require_armature
from .core.motion.limits import check_limits
from .core.motion.motion import Motion
from .core.report import Report, Restoration
from .engine_client import RestoreJob
from .engine_process import EngineProcess
from .engine_session import running_engine
from .rig.checks import check_keyable
from .rig.rig import Rig
from .steps import Status, Steps, scaled
from .takes.records import RESTORED

_READ_SHARE, _BAKE_SHARE = 0.05, 0.05
"""Of the progress bar."""


def restore_steps(context: Context) -> Steps[Report]:
    """Refuses at once what it can, and leaves `context` alone after that: it is valid only during this call."""
    armature = require_armature(context)
    check_keyable(armature, Rig.of(armature))
    clip = Clip(armature, context.scene, source_for=RESTORED)
    return _restore(clip, running_engine(context), context.scene.surefoot.floor_height)


def _restore(clip: Clip, engine: EngineProcess, floor_height: float) -> Steps[Report]:
    reading = yield from scaled(clip.read(), 0, _READ_SHARE)
    check_limits(reading.motion)
    solving = _solve(engine, reading.motion, floor_height * reading.metres_per_unit)
    restoration = yield from scaled(solving, _READ_SHARE, 1 - _BAKE_SHARE)
    yield from scaled(bake_restoration(clip, reading, restoration), 1 - _BAKE_SHARE, 1)
    return restoration.report


def _solve(engine: EngineProcess, motion: Motion, floor_height: float) -> Steps[Restoration]:
    job = RestoreJob(engine, motion, floor_height)
    try:
        while True:
            yield Status(job.stage, job.done, waiting=True)
            if restoration := job.poll():
                return restoration
    except GeneratorExit:
        job.cancel()
        raise
