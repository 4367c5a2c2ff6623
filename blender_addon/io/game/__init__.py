"""Export for a game: a plain copy of the character, with only the chosen takes, goes through Blender's exporters."""
