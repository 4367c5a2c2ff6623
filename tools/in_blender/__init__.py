"""Code that runs inside Blender, for the demo, the benchmark and the tests."""
