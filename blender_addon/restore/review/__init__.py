"""A result's review, and the overrides with which the animator decides its spans."""
