"""The recipe for the in-betweener: `python -m surefoot.training.inbetweener CORPUS models/inbetweener.npz`."""
