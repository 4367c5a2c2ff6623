"""Read any humanoid rig as Surefoot's 22 joints, and retarget a motion back onto it.

A bone belongs to the user's rig, and a joint to Surefoot's skeleton. A bone's head is its pivot, as in Blender.

1. `mapping` finds the bone for each joint, from the bones' `names` and `hierarchy`.
2. `binding` relates each bone's frame to its joint's, and converts the bones' poses to a `Motion`.
3. `mesh_fit` fits the body's capsules to the character's mesh.
4. `retargeting` converts a changed `Motion` back to poses of the bones.

Nothing here depends on Blender or on a file format.
"""
