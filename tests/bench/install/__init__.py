"""Real installs from the zip, the wheel and git."""
