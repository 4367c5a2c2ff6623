"""Makes the add-on's bpy-free modules importable outside Blender."""

import sys
from types import ModuleType

from .packaging import ADDON, CORE


def expose_addon_modules() -> None:
    """Registers `blender_addon` as a package without running its __init__, which needs Blender.

    As in Blender, its `.core` is imported separately from `surefoot.core`, and so has its own exception classes.
    """
    package = sys.modules["blender_addon"] = ModuleType("blender_addon")
    package.__path__ = [str(ADDON), str(CORE.parent)]
