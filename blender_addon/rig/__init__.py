"""From an armature's evaluated bones to a `Motion`, and back to bone channels."""
