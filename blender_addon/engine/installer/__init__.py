"""Installs the engine. `worker` and the modules that it imports run outside Blender, on the standard library alone."""
