"""Retarget: puts one armature's motion on another, as a new action, and restores it there."""
