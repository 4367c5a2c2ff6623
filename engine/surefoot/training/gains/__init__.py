"""The recipe for the tracking controller's gains: `python -m surefoot.training.gains CORPUS gains.json`."""
