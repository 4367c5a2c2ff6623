"""The whole-body controller: one small quadratic programme (QP) for each simulator step, compiled by numba.

Start with `step.py`, which calls the other modules in order. `qp.py` derives the problem and its solver.

The compiled functions share these arguments, whose fields are listed in `layout.py`:
    work: the workspace.                          tree: the degrees of freedom (DOFs).
    state: one simulation's state.                now, later: the target frames on either side of this step.
    scene: what the body can touch in this frame.
    dynamics: what MuJoCo has computed.           gains: a `ControllerGains`, as `pack_gains` returns it.
"""
