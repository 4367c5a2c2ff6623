"""The recipe for the contact network: `python -m surefoot.training.contacts CORPUS models/contacts.npz`."""
