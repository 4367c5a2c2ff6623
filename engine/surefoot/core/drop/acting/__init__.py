"""Acting: gestures that overlap, and the layer that plays them over the pose that physics gives."""
