"""The recipe for the pose VAE: `python -m surefoot.training.range_of_motion CORPUS models/range_of_motion.npz`."""
