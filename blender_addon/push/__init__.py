"""Pushes and projectiles, together called hits: their settings, the live preview and the bake.

This is the only part of the add-on that uses DROP (`core.drop`).
"""
