"""Every feature of the add-on, timed in Blender's real interface: `python -m tests.bench.blender_speed`."""
