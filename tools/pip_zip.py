"""The pip that Install Engine runs. Blender's own may be missing, or report no progress."""

import importlib.metadata
import zipfile
from pathlib import Path


def pack_pip(folder: Path) -> Path:
    """Zips this environment's pip with its licences."""
    path = folder / "pip.zip"
    newest = max(importlib.metadata.distributions(name="pip"), key=lambda pip: int(pip.version.partition(".")[0]))
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in newest.files or ():
            if not {"__pycache__", ".."} & {*file.parts}:
                archive.write(str(file.locate()), file)
    return path
