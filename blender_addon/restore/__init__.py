"""Restore Physics: its controls, the job from the click to the keys, and what shows the result."""
