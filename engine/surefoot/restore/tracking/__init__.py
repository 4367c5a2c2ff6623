"""Tracking: a simulated body performs the optimised motion in MuJoCo. docs/tracking.md describes the method.

Start with `track.py`. It runs `tracker.py` once and, at best quality, hands the result to `adaptation/`. In each frame
the tracker asks `policy/` for an action, and `simulation/` steps MuJoCo with the torques that `controller/` finds.
`scene/` makes what the body touches there.
"""

from importlib import import_module

from ...core.errors import SurefootError
from ...core.system import explain_load_failure, find_system_problem

# MuJoCo is loaded here first, so that a computer that cannot load it gets one line in every interface.
if problem := find_system_problem():
    raise SurefootError(problem)
try:
    import_module("mujoco")
except (ImportError, OSError) as error:
    if advice := explain_load_failure(str(error)):
        raise SurefootError(advice) from error
    raise
