"""What the body rests on, where that is not the floor: steps and seats, given or told from the motion."""
