"""Re-performing a motion in MuJoCo."""
