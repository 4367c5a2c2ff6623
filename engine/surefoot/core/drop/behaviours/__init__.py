"""What a character does in a step: one module for each behaviour, and `transitions`, which chooses among them."""
