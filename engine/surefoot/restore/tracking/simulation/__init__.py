"""The MuJoCo side of tracking: the targets as tables, stepping many bodies at once, and the record of a run."""
