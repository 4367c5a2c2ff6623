"""The buttons, panels and handles of pushes and projectiles."""
