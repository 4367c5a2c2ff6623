"""Actions: writing them, and keeping each result together with the source that it came from."""
