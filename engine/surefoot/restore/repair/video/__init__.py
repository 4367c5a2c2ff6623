"""Evidence from the video that a motion was captured from."""
