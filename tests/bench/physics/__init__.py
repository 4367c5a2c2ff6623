"""Restore on the shared cases, by the yardstick: the scores at each quality, and the ablations."""
