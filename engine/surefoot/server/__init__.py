"""The engine: an HTTP server that runs restores as jobs, for the Blender add-on."""
