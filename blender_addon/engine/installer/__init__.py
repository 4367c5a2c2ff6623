"""Installs the engine's extras. `worker` and what it imports run outside Blender, on the standard library alone."""
