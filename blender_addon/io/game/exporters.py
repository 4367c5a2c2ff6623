"""Blender's own glTF and FBX exporters, set to write each NLA track of the current scene as it is."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ...core.errors import SurefootError


class GameFormat(NamedTuple):
    """`operator` is in `bpy.ops.export_scene`. Of its `arguments`, those that this Blender lacks are left out."""

    name: str
    help: str
    operator: str
    arguments: dict[str, Any]


GAME_FORMATS = {
    ".glb": GameFormat(
        "glTF 2.0",
        "The skinned character and its takes, for Godot and the web",
        "gltf",
        {
            "export_format": "GLB",
            "use_active_scene": True,
            "export_nla_strips": True,  # before 3.6
            "export_animation_mode": "ACTIONS",  # from 3.6
            "export_merge_animation": "NLA_TRACK",  # from 4.4
            "export_anim_single_armature": False,  # or every action in the .blend is added
            "export_frame_range": False,
            "export_force_sampling": True,
            "export_optimize_animation_size": False,
            "export_all_influences": True,
        },
    ),
    ".fbx": GameFormat(
        "FBX",
        "The skinned character and its takes, for Unity and Unreal",
        "fbx",
        {
            "bake_anim_use_nla_strips": True,
            "bake_anim_use_all_actions": False,
            "bake_anim_simplify_factor": 0.0,  # any more lets planted feet slide
            "add_leaf_bones": False,
            "use_mesh_modifiers": False,
            "apply_scale_options": "FBX_SCALE_ALL",  # or every object has a scale of 100
            "path_mode": "COPY",
            "embed_textures": True,
        },
    ),
}


def check_exporter(suffix: str) -> None:
    if GAME_FORMATS[suffix].operator not in dir(bpy.ops.export_scene):
        name = GAME_FORMATS[suffix].name
        raise SurefootError(f"Blender's {name} add-on is turned off. Tick it in Preferences > Add-ons.")


def run_exporter(suffix: str) -> bytes:
    """The file's content. It is written elsewhere first, so that a failure cannot damage an earlier export."""
    chosen = GAME_FORMATS[suffix]
    operator = getattr(bpy.ops.export_scene, chosen.operator)
    known = operator.get_rna_type().properties
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"character{suffix}")
        try:
            operator(filepath=str(path), **{name: value for name, value in chosen.arguments.items() if name in known})
            return path.read_bytes()
        except (RuntimeError, TypeError, OSError) as error:
            lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
            raise SurefootError(f"Blender's {chosen.name} exporter failed: {lines[-1].strip()}") from error
