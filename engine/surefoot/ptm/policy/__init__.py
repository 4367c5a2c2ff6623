"""The learned policy, which adds to the model-based controller, and how it learns."""
