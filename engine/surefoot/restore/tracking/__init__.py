"""Tracking: a simulated body performs the optimised motion in MuJoCo. docs/tracking.md describes the method.

Start with `track.py`. It runs `tracker.py` once and, at best quality, hands the result to `adaptation/`. In each frame
the tracker asks `policy/` for an action, and `simulation/` steps MuJoCo with the torques that `controller/` finds.
"""
