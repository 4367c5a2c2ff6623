"""The recipe of the tracking policy."""
