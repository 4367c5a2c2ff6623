"""The diffusion in-betweener, which regenerates the hidden parts of a motion. Start at `regeneration.py`."""
