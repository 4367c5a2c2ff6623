"""Makes the add-on's bpy-free modules importable outside Blender."""

import sys
from types import ModuleType

from .packaging import ADDON, CORE


def expose_addon_modules() -> None:
    """`blender_addon` becomes a package without its __init__, which needs Blender.

    As in Blender, its `.core` is a copy apart from `surefoot.core`, with exception classes of its own.
    """
    package = sys.modules["blender_addon"] = ModuleType("blender_addon")
    package.__path__ = [str(ADDON), str(CORE.parent)]
