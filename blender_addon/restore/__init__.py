"""Restore Physics, from the click to the keys, and the controls that give the animator the last word."""
