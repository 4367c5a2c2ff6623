"""Any humanoid rig, read as Surefoot's 22 joints and posed from them. Nothing here knows Blender or a file format."""
