"""Every operator and property that the manual shows exists."""

import ast
import re
from pathlib import Path

import bpy
import pytest
from previewing import add_box

from blender_addon.preferences import get_preferences

ROOT = Path(__file__).parents[2]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}
MANUAL = "\n".join(PAGES.values())
SCRIPTS = [script for script in re.findall(r"(?s)```python\n(.*?)```", MANUAL) if "bpy." in script]


def get_operator(name):
    return getattr(bpy.ops.surefoot, name).get_rna_type()


def find_missing(script):
    """Runs the script's assignments but not its operators. Returns the unknown arguments and properties."""
    missing, variables = [], {"bpy": bpy}
    for statement in ast.parse(script).body:
        if isinstance(statement, ast.Expr) and ast.unparse(statement).startswith("bpy.ops.surefoot."):
            call = statement.value
            arguments = get_operator(call.func.attr).properties
            missing += [keyword.arg for keyword in call.keywords if keyword.arg not in arguments]
            continue
        for node in ast.walk(statement):
            is_assigned = isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
            if is_assigned and node.attr not in eval(ast.unparse(node.value), variables).bl_rna.properties:
                return [*missing, node.attr]
        exec(ast.unparse(statement), variables)
    return missing


def test_the_scripts_use_real_operators_and_properties(character):
    for name in ("Stairs", "Kerb"):
        add_box((5, 5, 0), (1, 1, 1), name)
    bpy.ops.surefoot.add_push(frame=2)
    bpy.ops.surefoot.add_pin(part="LEFT_FOOT", first=2, last=5)
    assert len(SCRIPTS) >= 4
    assert [name for script in SCRIPTS for name in find_missing(script)] == []


def test_a_misspelt_name_in_a_script_is_found(character):
    assert find_missing("bpy.ops.surefoot.bake(sead=2)\nbpy.context.object.surefoot.mas = 85") == ["sead", "mas"]
    with pytest.raises(KeyError):
        find_missing("bpy.ops.surefoot.cook()")


def test_the_operators_in_the_text_exist():
    names = set(re.findall(r"bpy\.ops\.surefoot\.(\w+)", MANUAL))
    names |= set(re.findall(r"[ `](\w+)\(\)", PAGES["blender.md"] + PAGES["install.md"]))
    assert {"measure", "repair_again", "remove_engine"} <= names <= set(dir(bpy.ops.surefoot))


def test_the_arguments_in_the_table_of_push_operators_exist():
    rows = re.findall(r"(?m)^\| `(\w+)` \|(.*)", PAGES["pushing.md"])
    assert len(rows) >= 3
    for operator, text in rows:
        assert set(re.findall(r"`(\w+)", text)) <= set(get_operator(operator).properties.keys())


def test_the_properties_in_the_text_exist(character):
    owners = {
        "window_manager": bpy.context.window_manager,
        "object": character,
        "action": character.animation_data.action,
    }
    paths = re.findall(r"`(window_manager|object|action)\.(surefoot[\w.]*)`", MANUAL)
    assert len(paths) >= 3
    for owner, path in paths:
        assert owners[owner].path_resolve(path) is not None


LABELS = {
    "blender.md": "Measure, Restore Physics, Floor Height, Find Flaws, Another Take, Only These Spans, Repair Only, "
    "Video, SAM Checkpoint, Seconds at Most, Stop and Keep, Show Physics",
    "controls.md": "Closeness, Let Feet Slide, In Place, Loop, Frame Range, Sparse Keys, First, Last, Automatic, "
    "Add to Scene, Infer Steps and Seats",
    "pushing.md": "Bake, Preview, Strength, Recovery, Get Up After a Fall, Steer To",
    "install.md": "Install Engine, Repair Engine, Remove Engine, Engine Folder, Engine Python, Engine Address, "
    "PyTorch from PyPI",
    "formats.md": "Frame Rate, Up, Unit, Camera, Fit Scene to Clip",
}


@pytest.mark.parametrize("page", LABELS)
def test_the_buttons_and_fields_have_the_manuals_labels(page, character, scene):
    operators = [get_operator(name) for name in dir(bpy.ops.surefoot)]
    groups = scene.surefoot, character.surefoot, character.surefoot_controls, character.surefoot_repair
    owners = *operators, *(group.bl_rna for group in (*groups, get_preferences(bpy.context)))
    labels = {operator.name for operator in operators} | {each.name for owner in owners for each in owner.properties}
    assert [label for label in LABELS[page].split(", ") if label not in labels or label not in PAGES[page]] == []
