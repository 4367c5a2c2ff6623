"""The physics of one step: contacts, projective dynamics and soft correction."""
