"""The recipe for models/inbetweener.npz: `python -m surefoot.training.inbetweener CORPUS OUT.npz`."""
