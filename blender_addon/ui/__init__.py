"""What the features' operators, panels and overlays share."""
