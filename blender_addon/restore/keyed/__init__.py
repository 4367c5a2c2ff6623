"""Hand-keyed work: key poses, jumps, loose parts and pins."""
