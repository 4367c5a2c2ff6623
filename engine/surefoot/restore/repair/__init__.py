"""Repair: find the frames where a capture broke, regenerate them, and denoise the rest. Start at `stage.py`."""
