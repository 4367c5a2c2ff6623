"""Reads an armature's bones as a `Motion`, and turns a `Motion` back into bone channels."""
