"""What the engine and the add-on share. It needs numpy alone and imports relatively, so it also runs in Blender."""
