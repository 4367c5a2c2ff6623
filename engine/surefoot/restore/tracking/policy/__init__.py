"""The learned policy, which adjusts the controller's goals, and the PPO that trains it."""
