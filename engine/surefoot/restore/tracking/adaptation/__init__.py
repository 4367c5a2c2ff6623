"""Test-time adaptation: improving the tracking of one clip for as long as there is time."""
