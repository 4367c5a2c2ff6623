"""The diffusion model that regenerates hidden parts of a motion."""
