"""Flaws with a known cause. Each is found by a model of that cause, and undone where that can be done."""
