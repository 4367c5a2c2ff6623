"""Test-time adaptation: making the tracking of one clip better, for as long as there is time."""
