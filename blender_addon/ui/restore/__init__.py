"""The buttons and panels of Restore."""
