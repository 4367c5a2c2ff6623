"""Limits on what a scene may hold, for Restore and DROP alike."""

from ..errors import SurefootError

GREATEST_FRICTION = 10.0
FARTHEST = 100_000.0
"""Metres from the origin."""
MOST_TRIANGLES = 100_000
"""In all the colliders of a scene."""
MOST_CHARACTERS, MOST_PUSHES, MOST_PROJECTILES, MOST_COLLIDERS = 16, 1000, 100, 200


def check_triangle_count(count: int, whose: str) -> None:
    """Refuses too many triangles. Call it before reading a large mesh, so that the refusal is quick."""
    if count > MOST_TRIANGLES:
        raise SurefootError(
            f"{whose}: {count:,} triangles are more than the {MOST_TRIANGLES:,} that a scene's colliders may have. "
            "Decimate the mesh, or use a simpler stand-in."
        )
