"""Direction over time: keyed settings, marks, deadlines, and a clip that waits."""
