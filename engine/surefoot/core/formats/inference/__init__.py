"""Infer from a motion what its file omits or gets wrong: unit, up axis, tilt, travel, floor height and frame rate.

`interpretation` runs the steps in order. Each of the other modules is one step, with its thresholds in a dataclass.
"""
