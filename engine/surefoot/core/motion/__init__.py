"""Skeletons, motions, the capsule body and the figures measured on them."""
