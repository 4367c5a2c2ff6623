"""Makes a trajectory's props, inferred supports, slides and holds into a `SimulatedScene`. Start with `building.py`."""
