"""The part of the demo that runs inside Blender. Arguments: ZIP CLIP OUT_DIR."""

import sys
import time
from pathlib import Path

import bpy

sys.path.append(str(Path(__file__).parents[1]))

from tools.in_blender.install import empty_scene, install_addon, script_arguments

_NEWTONS = 400
_PUSHED_BY_SECONDS = 2.0
"""The push comes no later than this, so that the preview of a long clip still shows the response."""


def run_demo(clip: str, folder: Path) -> None:
    # These need the add-on, which was not installed when this file began.
    from blender_addon.bake.results import get_shown_result
    from blender_addon.bake.takes import load_report
    from blender_addon.io.exporting import read_played_motion
    from tools.in_blender.demo_scene import build_demo_scene, compute_view_axes, line_up
    from tools.in_blender.preview import render_preview

    empty_scene()
    scene, objects = bpy.context.scene, bpy.context.view_layer.objects
    characters = []
    for name in ("Captured", "Restored", "Pushed"):
        bpy.ops.surefoot.import_motion(filepath=clip)
        objects.active.name = name
        characters.append(objects.active)
    after, pushed = characters[1:]

    objects.active = after
    started = time.perf_counter()
    bpy.ops.surefoot.restore()
    print(f"Restored in {time.perf_counter() - started:.1f} s, the engine's start included.")
    report = load_report(get_shown_result(after))
    print(f"{'':20}{'Before':>12}{'After':>12}")
    for label, value in report.before.in_words().items():
        print(f"{label:20}{value:>12}{report.after.in_words()[label]:>12}", flush=True)

    objects.active = pushed
    bpy.ops.surefoot.restore()
    motions = [read_played_motion(character, scene) for character in characters]
    right = compute_view_axes(motions[1])[1]
    line_up(characters, motions, right)
    frame = scene.frame_start + min(len(motions[1]) // 3, round(_PUSHED_BY_SECONDS * motions[1].fps))
    started = time.perf_counter()
    bpy.ops.surefoot.add_push(frame=frame, force=_NEWTONS * right)
    bpy.ops.surefoot.bake()
    print(
        f"Pushed with {_NEWTONS} N at frame {frame}, and baked, in {time.perf_counter() - started:.1f} s.", flush=True
    )

    build_demo_scene(scene, characters, [read_played_motion(character, scene) for character in characters])
    pushed.select_set(True)
    for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"):
        area.spaces.active.region_3d.view_perspective = "CAMERA"
    folder.mkdir(parents=True, exist_ok=True)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "demo.blend"), compress=True)
    render_preview(scene, folder / "frames")


if __name__ == "__main__":
    zip_path, clip_path, out_dir = script_arguments()
    install_addon(zip_path)
    run_demo(clip_path, Path(out_dir).absolute())
