"""BVH: any humanoid's joints in, with any names, unit and rest pose; Surefoot's 22 out."""

from .reading import read, recognises
from .writing import to_bytes

__all__ = ["read", "recognises", "to_bytes"]
