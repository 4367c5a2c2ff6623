"""The one model of the body and the one of the world, shared by the optimiser, MuJoCo, DROP and the metrics."""
