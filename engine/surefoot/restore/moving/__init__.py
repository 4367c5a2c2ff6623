"""Colliders that move.

The stages that find contacts take a still foot for a planted one. So where the body rides a collider, `rides.py` takes
that movement out of the clip, and `reference.py` puts it back for the optimiser and the simulator.
"""
