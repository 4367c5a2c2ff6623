"""Formats that store positions: generated motion, pose estimators' joints, and markers.

`landmarks` says where each named point lies on the body, and `fitting` finds the skeleton and the rotations that put
them there. `reading` makes a capture of the result, for the formats in `arrays`, `kimodo` and `trc`.
"""
