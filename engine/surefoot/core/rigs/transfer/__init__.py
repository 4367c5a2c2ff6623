"""Retarget a performance from one body to another of any proportions. `body.transfer_motion` runs the steps.

The result is kinematic: it is what Restore then starts from, on the new body. `fingers` go from rig to rig directly.
"""
