"""From a motion to curves: proving them on a twin, thinning them, and joining them to the animator's own keys."""
