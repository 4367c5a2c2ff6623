"""What the 3D view and the timeline show of the hits, and how the pointer drags them there."""
