"""Builds the add-on's zip."""

import importlib.metadata
import runpy
import sys
import tempfile
import zipfile
from pathlib import Path

from .environment import ROOT, pip

ADDON = ROOT / "blender_addon"
CORE = ROOT / "engine" / "surefoot" / "core"
ENGINE_ONLY_MODELS = {"contacts", "flaws", "inbetweener", "policy", "polish"}
"""The wheel has every model. The add-on itself needs only those that core runs."""


def build_zip(folder: Path) -> Path:
    """Write surefoot-VERSION.zip: the add-on as the package `surefoot`, with core, models, the wheel and pip."""
    version = runpy.run_path(str(CORE / "version.py"))["VERSION"]
    path = folder / f"surefoot-{version}.zip"
    # blender_addon/core is only a link, and where git cannot make links it is a text file.
    files = {name: file for name, file in _list_files(ADDON).items() if name.parts[0] != "core"}
    files |= {"core" / name: file for name, file in _list_files(CORE).items()}
    models = _list_files(ROOT / "models")
    files |= {"models" / name: file for name, file in models.items() if name.stem not in ENGINE_ONLY_MODELS}
    files[Path("LICENSE")] = ROOT / "LICENSE"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        wheel = build_wheel(Path(scratch))
        files[Path("engine", wheel.name)] = wheel
        files[Path("engine", "pip.zip")] = pack_pip(Path(scratch))
        partial = Path(scratch, path.name)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, file in sorted(files.items()):
                archive.write(file, "surefoot" / name)
        return partial.replace(path)


def build_wheel(folder: Path) -> Path:
    """Call it from .venv, which has the build backend: fetching that for every build would need the network."""
    pip(Path(sys.executable), "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT)
    return next(folder.glob("surefoot-*.whl"))


def pack_pip(folder: Path) -> Path:
    """Zips this environment's pip with its licences, for Install Engine.

    Blender's own may be missing, or report no progress.
    """
    path = folder / "pip.zip"
    with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
        for file in importlib.metadata.files("pip") or ():
            if not any(_is_cache_or_hidden(part) for part in file.parts):
                archive.write(str(file.locate()), file)
    return path


def _list_files(folder: Path) -> dict[Path, Path]:
    files = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file()}
    return {name: file for name, file in files.items() if not any(_is_cache_or_hidden(part) for part in name.parts)}


def _is_cache_or_hidden(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".")


if __name__ == "__main__":
    print(build_zip(ROOT / "dist"))
