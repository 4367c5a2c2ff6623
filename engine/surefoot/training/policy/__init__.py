"""The recipe for the tracking policy: `python -m surefoot.training.policy CORPUS policy.npz`."""
