"""The live preview, which poses the characters with the response and changes no action."""
