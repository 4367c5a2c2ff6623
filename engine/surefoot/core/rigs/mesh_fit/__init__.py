"""Fit the body's collision capsules to a character's mesh. `capsules.fit_capsules` runs the steps."""
