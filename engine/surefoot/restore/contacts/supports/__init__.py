"""What the body rests on besides the floor: steps and seats, given as props or inferred from the motion."""
