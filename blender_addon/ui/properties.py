"""What the features' Blender properties share."""

from typing import Any

OVERRIDABLE: dict[str, Any] = {"override": {"LIBRARY_OVERRIDABLE"}}
"""Arguments for a property that a library override may change."""
SETTING: dict[str, Any] = {"options": set(), **OVERRIDABLE}
"""The same, for a property that cannot be animated."""
