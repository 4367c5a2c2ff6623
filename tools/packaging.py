"""Builds the add-on's zip for this computer's Blender, or for every platform."""

import argparse
import json
import runpy
import sys
import tempfile
import tomllib
import zipfile
from pathlib import Path

from surefoot.core.system import name_platform

from .blender_setup import find_blender
from .environment import ROOT, BuildError, pip
from .pip_zip import pack_pip
from .wheels import OLDEST_NUMPY, TARGETS, Target, fetch_wheels, read_pins

ADDON = ROOT / "blender_addon"
CORE = ROOT / "engine" / "surefoot" / "core"
ENGINE_ONLY_MODELS = {"contacts", "flaws", "inbetweener", "policy", "polish"}
"""The wheel has every model. The add-on itself needs only those that core runs."""


def build_zip(folder: Path, target: Target | None = None) -> Path:
    """Write the add-on as the package `surefoot`, with core, its models, and the engine for `target`.

    Without a target it carries no engine, and is made in a moment. Tests name an Engine Python for that.
    """
    version = runpy.run_path(str(CORE / "version.py"))["VERSION"]
    path = folder / (f"surefoot-{version}-{target.name}.zip" if target else f"surefoot-{version}.zip")
    # blender_addon/core is only a link, and where git cannot make links it is a text file.
    files = {name: file for name, file in _list_files(ADDON).items() if name.parts[0] != "core"}
    files |= {"core" / name: file for name, file in _list_files(CORE).items()}
    models = _list_files(ROOT / "models")
    files |= {"models" / name: file for name, file in models.items() if name.stem not in ENGINE_ONLY_MODELS}
    files[Path("LICENSE")] = ROOT / "LICENSE"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        if target:
            files |= _bundle_engine(target, Path(scratch))
        partial = Path(scratch, path.name)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, file in sorted(files.items()):
                archive.write(file, "surefoot" / name, zipfile.ZIP_STORED if file.suffix == ".whl" else None)
        return partial.replace(path)


def find_target(python: str | None = None) -> Target:
    """This computer's platform, with the Python of its Blender. Without a Blender, the nearest to the running one."""
    if not python and (blender := find_blender()):
        python = blender.python_version
    running = "{}.{}".format(*sys.version_info)
    platform = name_platform()
    return Target(platform, python or (running if Target(platform, running) in TARGETS else "3.13"))


def _bundle_engine(target: Target, scratch: Path) -> dict[Path, Path]:
    """The wheels, the lists of them for Blender and for the add-on, and what Install Engine needs."""
    files = {Path("wheels", wheel.name): wheel for wheel in fetch_wheels(target)}
    engine = build_wheel(scratch)
    files[Path("engine", engine.name)] = engine
    wheels = [name.as_posix() for name in files]
    listed = "".join(f'  "./{name}",\n' for name in wheels)
    manifest = (ADDON / "blender_manifest.toml").read_text()
    libraries, extras = read_pins(target)
    bundle = {"platform": target.platform, "python": target.python, "wheels": wheels, "extras": _list_extras()}
    texts = {
        "blender_manifest.toml": manifest.replace(
            "\n[permissions]", f'platforms = ["{target.platform}"]\nwheels = [\n{listed}]\n\n[permissions]'
        ),
        "engine/bundle.json": json.dumps(bundle, indent=2),
        "engine/constraints.txt": "\n".join(sorted(libraries + extras)) + "\n",
    }
    for name, text in texts.items():
        files[Path(name)] = scratch / Path(name).name
        files[Path(name)].write_text(text)
    return files | {Path("engine", "pip.zip"): pack_pip(scratch)}


def _list_extras() -> list[str]:
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    return [line for line in extras["ppo"] + extras["video"] if not line.startswith("surefoot")]


def build_wheel(folder: Path) -> Path:
    """Call it from .venv, which has the build backend: fetching that for every build would need the network."""
    pip(Path(sys.executable), "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder, ROOT)
    return next(folder.glob("surefoot-*.whl"))


def _list_files(folder: Path) -> dict[Path, Path]:
    files = {file.relative_to(folder): file for file in folder.rglob("*") if file.is_file()}
    return {name: file for name, file in files.items() if not any(_is_cache_or_hidden(part) for part in name.parts)}


def _is_cache_or_hidden(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="build.py zip", description=__doc__)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--all", action="store_true", help="a zip for each platform and Python")
    choice.add_argument("--python", choices=OLDEST_NUMPY, help="for a Blender with this Python")
    arguments = parser.parse_args()
    try:
        for each in TARGETS if arguments.all else [find_target(arguments.python)]:
            print(build_zip(ROOT / "dist", each))
    except BuildError as error:
        sys.exit(f"Error: {error}")
