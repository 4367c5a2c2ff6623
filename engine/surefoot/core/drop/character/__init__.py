"""A character as particles and collision spheres, and the way from particles back to joint rotations."""
