"""The libraries that each zip carries, and the versions that Install Engine adds. `wheels.toml` locks both.

`python -m tools.wheels` locks them anew, after a change to the requirements in pyproject.toml.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import tomllib
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from .environment import ROOT, BuildError, pip

LOCK = Path(__file__).with_name("wheels.toml")
_CACHE = ROOT / "build" / "wheels"
OLDEST_NUMPY = {"3.11": "1.24.2", "3.12": "1.26.4", "3.13": "2.2.4", "3.14": "2.3.4"}
"""For each Python, the oldest numpy that a Blender brings. The engine runs on that, so no zip carries one."""
_OFFICIAL_PYTHONS = ("3.11", "3.13")
"""Those of blender.org's builds, up to Blender 5.0 and from 5.1. Linux distributions also build with the others."""
_ONE_TORCH = "torch<2.10"
"""Linux on ARM is held to this, and the other platforms get the same."""


def _list_linux_tags(machine: str) -> tuple[str, ...]:
    """Blender 4.2 runs on glibc 2.28."""
    return (*(f"manylinux_2_{minor}_{machine}" for minor in range(28, 4, -1)), f"manylinux2014_{machine}")


_PLATFORMS = {
    "windows-x64": ("x86_64-pc-windows-msvc", ("win_amd64",)),
    "macos-arm64": ("aarch64-apple-darwin", ("macosx_12_0_arm64",)),
    "linux-x64": ("x86_64-manylinux_2_28", _list_linux_tags("x86_64")),
    "linux-arm64": ("aarch64-manylinux_2_28", _list_linux_tags("aarch64")),
}
"""By Blender's name: uv's name, and the tags of the wheels."""


class Target(NamedTuple):
    """What one zip is for."""

    platform: str
    python: str

    @property
    def name(self) -> str:
        return f"{self.platform}-py{self.python}"


TARGETS = [
    Target(platform, python)
    for platform in _PLATFORMS
    for python in OLDEST_NUMPY
    if python in _OFFICIAL_PYTHONS or platform.startswith("linux")
]


def read_pins(target: Target) -> tuple[list[str], list[str]]:
    """`name==version` for the zip's libraries, and for what the extras add to them."""
    if target not in TARGETS:
        raise BuildError(f"There is no zip for {target.name}. There are: {', '.join(each.name for each in TARGETS)}.")
    locked = tomllib.loads(LOCK.read_text())[target.name]
    return locked["libraries"].split(), locked["extras"].split()


def fetch_wheels(target: Target, prefix: str = "") -> list[Path]:
    """The zip's libraries, or those whose names start with `prefix`. They are downloaded once, into build/wheels/."""
    pins = [pin for pin in read_pins(target)[0] if pin.startswith(prefix)]
    folder = _CACHE / f"{target.name}-{hashlib.sha256(repr(pins).encode()).hexdigest()[:8]}"
    if not folder.is_dir():
        print(f"Downloading the libraries for {target.name} ...", flush=True)
        options = ["--no-deps", "--only-binary=:all:", f"--python-version={target.python}", "--implementation=cp"]
        options += [f"--platform={tag}" for tag in _PLATFORMS[target.platform][1]]
        with _fill_once(folder) as partial:
            pip(Path(sys.executable), "download", *options, "--dest", partial, *pins)
    return sorted(folder.iterdir())


def ensure_mujoco(target: Target) -> Path:
    """A folder with MuJoCo alone, which is all that the add-on itself imports from the zip's wheels."""
    (wheel,) = fetch_wheels(target, "mujoco")
    folder = _CACHE / wheel.stem
    if not folder.is_dir():
        with _fill_once(folder) as partial, zipfile.ZipFile(wheel) as archive:
            archive.extractall(partial)
    return folder


@contextmanager
def _fill_once(folder: Path) -> Iterator[Path]:
    """Yields a path that becomes `folder` once it is whole."""
    _CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=_CACHE) as scratch:
        yield Path(scratch, "partial")
        with suppress(OSError):  # another build was quicker
            Path(scratch, "partial").rename(folder)


def write_lock() -> None:
    sections = ["# Written by `python -m tools.wheels`.\n"]
    for target in TARGETS:
        everything = _resolve(target, [_ONE_TORCH, f"numpy=={OLDEST_NUMPY[target.python]}"], "--extra=video")
        libraries = [pin for pin in _resolve(target, everything) if not pin.startswith("numpy==")]
        lists = {"libraries": libraries, "extras": [pin for pin in everything if pin not in libraries]}
        wrapped = {key: textwrap.fill(" ".join(pins), 120, break_on_hyphens=False) for key, pins in lists.items()}
        values = "".join(f'{key} = """\n{text}\n"""\n' for key, text in wrapped.items())
        sections.append(f"[{json.dumps(target.name)}]\n{values}")
    LOCK.write_text("\n".join(sections))


def _resolve(target: Target, constraints: list[str], *options: str) -> list[str]:
    """With uv, because pip judges a requirement's markers by the computer that it runs on."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--constraint=-", *options, "--quiet"]
    command += ["--no-header", "--no-annotate", "--only-binary=:all:", f"--python-version={target.python}"]
    command.append(f"--python-platform={_PLATFORMS[target.platform][0]}")
    variables = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "12.0"}
    done = subprocess.run(
        command, input="\n".join(constraints), text=True, capture_output=True, cwd=ROOT, env=variables
    )
    if done.returncode:
        raise BuildError(f"{done.stderr}\nThe requirements cannot be met for {target.name}.")
    return done.stdout.split()


if __name__ == "__main__":
    write_lock()
