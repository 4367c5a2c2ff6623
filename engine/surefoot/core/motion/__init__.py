"""Skeletons, motions, their kinematics and resampling, and the metrics measured on them."""
