"""The README's fight beat, on a clip that stands in guard."""

SECONDS = 18.0
WALL_BEHIND = 1.75
"""Metres."""
BEAT: tuple[tuple[float, str, dict[str, object]], ...] = (
    (0.5, "JAB", {}),
    (2.0, "STOMACH", {}),
    (4.3, "SHOVE", {"newtons": 620}),
    (5.9, "KNOCKOUT", {"force": (1700, -500, 100), "down_seconds": 0.0}),
)
"""Each push's second and preset, and what differs from the preset. The character faces -Y."""
