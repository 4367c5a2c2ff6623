"""The character that an import makes: an SMPL-named armature and a skinned mannequin."""
