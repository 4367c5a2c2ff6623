"""The README's pictures, made from the project's own clip."""
