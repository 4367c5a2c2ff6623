"""Blender's animation data: curves, keyframes, what an object plays, and temporary poses and actions."""
