"""The layout: imports point one way, and what runs inside Blender needs only what Blender has."""

import ast
import sys
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest

from tools.environment import ROOT

# A part may import itself and those in later rows. Parts in one row know nothing of each other.
LAYERS = (
    ("__main__", "__init__", "training"),
    ("cli",),
    ("server", "batch", "report_page"),
    ("warm_up", "validation"),
    ("restore", "reacting"),
    ("core",),
)
DEPTH = {part: depth for depth, row in enumerate(LAYERS) for part in row}
DROP_USERS = ("surefoot/core/drop/", "surefoot/reacting.py", "surefoot/training/", "blender_addon/push/")
"""DROP itself, its two entry points, and the recipes that train its models."""
BLENDER = {"addon_utils", "blf", "bmesh", "bpy", "bpy_extras", "gpu", "gpu_extras", "mathutils"}
EVERYWHERE = {*sys.stdlib_module_names, "numpy"}
RIGID = "core/drop/rigid/"
"""The one folder of core that needs MuJoCo. The add-on imports it only once a push is simulated."""
MOST_MODULES = 18


@pytest.fixture(scope="module")
def sources():
    """Each file's text, by its path from its top package."""
    packages = (ROOT / "engine" / "surefoot", ROOT / "blender_addon")
    files = {path.relative_to(top.parent).as_posix(): path for top in packages for path in top.rglob("*.py")}
    assert len(files) > 300
    return {name: path.read_bytes() for name, path in files.items()}


def list_imports(path, source):
    """Each as its dotted name's parts, and whether it was relative. Those inside functions count too."""
    package = path.rpartition("/")[0].replace("/", ".")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((alias.name.split("."), False) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (([*module.split("."), alias.name], node.level > 0) for alias in node.names)


def is_allowed(path, name, relative):
    top, part = path.removesuffix(".py").split("/")[:2]
    if name[1:3] == ["core", "drop"] and not path.startswith(DROP_USERS):
        return False
    if top == "blender_addon":
        return relative or name[0] in EVERYWHERE | BLENDER
    if part == "core":
        return name[1] == "core" if relative else name[0] in EVERYWHERE or (name[0] == "mujoco" and RIGID in path)
    if name[0] == "surefoot":
        return relative and (name[1] == part or DEPTH.get(name[1], -1) > DEPTH[part])
    return name[0] not in BLENDER | {"blender_addon", "tools", "tests"}


def find_breaches(path, source):
    imports = list_imports(path, source)
    return [f"{path}: {'.'.join(name)}" for name, relative in imports if not is_allowed(path, name, relative)]


def check_for_cycles(sources):
    def find_file(name):
        stems = ("/".join(name), "/".join(name[:-1]))  # a module, or a name in one
        return next((stem + end for stem in stems for end in (".py", "/__init__.py") if stem + end in sources), None)

    graph = {path: {find_file(name) for name, _ in list_imports(path, source)} for path, source in sources.items()}
    TopologicalSorter(graph).prepare()


def test_imports_point_one_way(sources):
    assert [breach for path, source in sources.items() for breach in find_breaches(path, source)] == []


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("surefoot/core/nnls.py", "import scipy.optimize"),
        ("surefoot/core/nnls.py", "from surefoot.core import runs"),
        ("surefoot/core/drop/prior.py", "def solve():\n    from ...restore import pipeline"),
        ("surefoot/core/scene/terrain.py", "from ..drop import simulation"),
        ("surefoot/restore/pipeline.py", "from .. import server"),
        ("surefoot/batch/table.py", "from ..cli import console"),
        ("surefoot/server/job.py", "import bpy"),
        ("blender_addon/bake/clip.py", "import torch"),
        ("blender_addon/bake/clip.py", "import surefoot"),
        ("blender_addon/restore/run.py", "from ..core.drop.simulation import Simulation"),
    ],
)
def test_a_breach_is_found(path, source):
    assert find_breaches(path, source)


def test_there_is_no_import_cycle(sources):
    check_for_cycles(sources)
    with pytest.raises(CycleError):
        check_for_cycles(sources | {"surefoot/core/errors.py": "def late():\n    from .files import is_file"})


def test_no_folder_has_too_many_modules(sources):
    folders = Counter(path.rpartition("/")[0] for path in sources)
    assert {folder: count for folder, count in folders.items() if count > MOST_MODULES} == {}


def test_a_class_name_means_one_thing(sources):
    nodes = (node for source in sources.values() for node in ast.parse(source).body)
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []
