"""Installs one zip over another that is enabled, and uses it. Arguments: OLD_ZIP NEW_ZIP CLIP."""

import sys
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[3]))

from tools.in_blender.install import install_addon, script_arguments

old_zip, new_zip, clip = script_arguments()
install_addon(old_zip)
old = {module for name, module in sys.modules.items() if name.startswith("blender_addon.")}
install_addon(new_zip)
package = sys.modules["blender_addon"]
assert not old & {module for name, module in sys.modules.items() if name.startswith(f"{package.__name__}.")}
assert package.compat not in old
assert bpy.ops.surefoot.import_motion(filepath=clip) == {"FINISHED"}
