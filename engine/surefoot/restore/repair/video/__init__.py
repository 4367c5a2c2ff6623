"""Segment the person in the video that a motion was captured from, with SAM. Start at `masks.py`."""
