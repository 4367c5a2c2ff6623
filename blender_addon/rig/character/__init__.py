"""The character that an import makes: an armature with SMPL's bone names, and a skinned mannequin or body mesh."""
