"""The model-based controller: one small optimisation for each step of the simulator, compiled by numba."""
