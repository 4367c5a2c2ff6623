"""Limits on what a scene may hold, for Restore and DROP alike."""

from ..errors import SurefootError

GREATEST_FRICTION = 10.0
FARTHEST = 100_000.0
"""Metres from the origin."""
MOST_TRIANGLES = 100_000
"""In all the colliders of a scene."""
MOST_CHARACTERS = 16
MOST_COLLIDERS = 200
MOST_PUSHES = 1000
MOST_PROJECTILES = 100


def check_triangle_count(count: int, whose: str) -> None:
    """Refuses too many triangles. Call it before reading a large mesh, so that the refusal is quick."""
    if count > MOST_TRIANGLES:
        raise SurefootError(
            f"{whose}: {count:,} triangles are more than the {MOST_TRIANGLES:,} that a scene's colliders may have. "
            "Decimate the mesh, or use a simpler stand-in."
        )
