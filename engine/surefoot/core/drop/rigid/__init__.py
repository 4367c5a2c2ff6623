"""The rigid body in MuJoCo. It falls, lies and gets up, and shows where any pose overlaps itself or the scene."""
