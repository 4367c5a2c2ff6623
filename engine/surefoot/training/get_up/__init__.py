"""The recipe for the get-up model: `python -m surefoot.training.get_up CORPUS models/get_up.npz`."""
