"""Gives captured human motion its weight back: `save(restore(load("hmr4d_results.pt")), "restored.npz")`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.errors import SurefootError
from .core.version import VERSION as __version__

if TYPE_CHECKING:
    from .core.flaws import Flaw
    from .core.formats import load, read_captures, save
    from .core.review import Override
    from .core.scene.colliders import Collider
    from .core.scene.contacts import Contact, Support
    from .core.scene.description import Character, Projectile, Push, Scene
    from .core.scene.pins import Pin
    from .reacting import react
    from .restore.pipeline import restore, restore_together
    from .restore.repair.detection import find_flaws
    from .restore.repair.video.matching import with_video

__all__ = [
    "Character",
    "Collider",
    "Contact",
    "Flaw",
    "Override",
    "Pin",
    "Projectile",
    "Push",
    "Scene",
    "Support",
    "SurefootError",
    "__version__",
    "find_flaws",
    "load",
    "react",
    "read_captures",
    "restore",
    "restore_together",
    "save",
    "with_video",
]

_HOMES = dict.fromkeys(("load", "read_captures", "save"), ".core.formats")
_HOMES |= {"restore": ".restore.pipeline", "restore_together": ".restore.pipeline", "react": ".reacting"}
_HOMES |= dict.fromkeys(("Contact", "Support"), ".core.scene.contacts")
_HOMES |= {
    "Flaw": ".core.flaws",
    "find_flaws": ".restore.repair.detection",
    "with_video": ".restore.repair.video.matching",
}
_HOMES |= {"Collider": ".core.scene.colliders", "Override": ".core.review", "Pin": ".core.scene.pins"}
_HOMES |= dict.fromkeys(("Character", "Projectile", "Push", "Scene"), ".core.scene.description")

# Python binds a subpackage to its name on the first import, which would hide the function `restore`.
import_module(".restore", __name__)
del globals()["restore"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `surefoot --help` does not wait for numpy, scipy and MuJoCo."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)
