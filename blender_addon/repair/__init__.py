"""What a character keeps for its repair: the footage that it was captured from, and its flawed spans."""
