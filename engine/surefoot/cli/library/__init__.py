"""Restoring many clips into one folder."""
