"""What is drawn over the 3D view and the timeline, and what the pointer can take hold of there."""
