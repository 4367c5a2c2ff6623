"""The recipe for DROP's motion prior: `python -m surefoot.training.prior CORPUS CACHE models/prior.npz`."""
