"""Installs the zip as a user would."""

import os
import sys
import zipfile

import bpy


def script_arguments() -> list[str]:
    return sys.argv[sys.argv.index("--") + 1 :]


def install_addon(zip_path: str, engine_python: str = "") -> None:
    """Afterwards `blender_addon` imports the installed add-on, whose own name depends on Blender's version."""
    if not any(name.endswith(".whl") for name in zipfile.ZipFile(zip_path).namelist()):
        sys.path.append(os.environ["SUREFOOT_MUJOCO"])  # `run_in_blender` lends it to a zip that carries no wheels
    if bpy.app.version >= (4, 2):
        bpy.ops.extensions.package_install_files(filepath=zip_path, repo="user_default", enable_on_install=True)
        package = "bl_ext.user_default.surefoot"
    else:
        package = "surefoot"
        bpy.ops.preferences.addon_install(filepath=zip_path, overwrite=True)
        bpy.ops.preferences.addon_enable(module=package)
    bpy.context.preferences.addons[package].preferences.engine_python = engine_python
    for name, module in list(sys.modules.items()):
        if name == package or name.startswith(f"{package}."):
            sys.modules["blender_addon" + name.removeprefix(package)] = module


def empty_scene() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
