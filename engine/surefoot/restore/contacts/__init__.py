"""Which parts of the body rest on the floor, and when."""
