"""Finding the frames where a capture broke, and regenerating them."""
