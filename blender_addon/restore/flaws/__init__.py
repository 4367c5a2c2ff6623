"""The spans in which a capture broke: their list, and the operators that find and repair them."""
