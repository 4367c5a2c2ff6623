"""Restore as jobs over HTTP, for the Blender add-on."""
