"""Pushes and projectiles: what the file says, the live response, and its bake."""
