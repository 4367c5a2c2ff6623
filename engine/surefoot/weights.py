"""Where the shipped models are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def weights_path(name: str) -> Path:
    """A wheel carries `models/` inside the package; a checkout has it at the top."""
    packaged = _PACKAGE / "models"
    return (packaged if packaged.is_dir() else _PACKAGE.parents[1] / "models") / name
