"""Imports point one way, and what runs inside Blender needs only what Blender has."""

import ast
import sys
from importlib.util import resolve_name

import pytest

from tools.environment import ROOT

# A part may import itself and those in later rows. Parts in one row know nothing of each other.
LAYERS = (
    ("__main__", "__init__", "training"),
    ("cli",),
    ("server", "report_page"),
    ("warm_up",),
    ("pipeline", "reacting"),
    ("pace",),
    ("role",),
    ("scope",),
    ("mcm", "ptm"),
    ("spline",),
    ("core",),
)
DEPTH = {part: depth for depth, row in enumerate(LAYERS) for part in row}
BLENDER = {"addon_utils", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "mathutils"}
EVERYWHERE = {*sys.stdlib_module_names, "numpy"}


def imports(path, source):
    """Each as its dotted name's parts, and whether it was relative. `path` starts at its top package."""
    package = path.rpartition("/")[0].replace("/", ".")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name.split("."), False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (([*module.split("."), alias.name], node.level > 0) for alias in node.names)


def allowed(path, name, relative):
    top, part = path.removesuffix(".py").split("/")[:2]
    if top == "blender_addon":
        return relative or name[0] in EVERYWHERE | BLENDER
    if part == "core":
        return name[1] == "core" if relative else name[0] in EVERYWHERE
    if name[0] == "surefoot":
        return relative and (name[1] == part or DEPTH.get(name[1], -1) > DEPTH[part])
    return name[0] not in BLENDER | {"blender_addon", "tools", "tests"}


def faults(path, source):
    return [
        f"{path}: {'.'.join(name)}" for name, relative in imports(path, source) if not allowed(path, name, relative)
    ]


@pytest.mark.parametrize("package", [ROOT / "engine" / "surefoot", ROOT / "blender_addon"], ids=lambda path: path.name)
def test_the_source_keeps_the_rule(package):
    files = {path.relative_to(package.parent).as_posix(): path for path in package.rglob("*.py")}
    assert len(files) > 50
    assert [fault for name, path in files.items() for fault in faults(name, path.read_bytes())] == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("surefoot/core/nnls.py", "import scipy.optimize"),
        ("surefoot/core/nnls.py", "from surefoot.core import runs"),
        ("surefoot/core/drop/solver.py", "def solve():\n    from ...ptm import floor"),
        ("surefoot/mcm/repair.py", "from ..ptm.floor import grounded"),
        ("surefoot/pipeline.py", "from . import server"),
        ("surefoot/server/job.py", "import bpy"),
        ("blender_addon/clip.py", "import torch"),
        ("blender_addon/clip.py", "import surefoot"),
    ],
)
def test_a_breach_is_found(path, source):
    assert faults(path, source)
