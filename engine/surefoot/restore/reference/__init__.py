"""The reference: the capture levelled, smoothed and brought to its ground, with its contacts."""
