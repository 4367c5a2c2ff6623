"""Works every feature as an animator would. Arguments: ZIP ENGINE_PYTHON ANSWERS_DIR SECONDS... DIR.

DIR holds a clip SECONDS.npz of each length, and gets timings.json.
"""

import json
import sys
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path

import bpy
import numpy as np

sys.path.append(str(Path(__file__).parents[3]))

from tools.in_blender.install import install_addon, script_arguments

zip_path, engine_python, answers, *lengths, folder = script_arguments()
install_addon(zip_path, engine_python)

import blender_addon  # noqa: E402
from blender_addon.core.protocol import pack_restorations, unpack_previews, unpack_restorations  # noqa: E402
from blender_addon.push.preview import live  # noqa: E402
from blender_addon.push.viewport import arrows  # noqa: E402
from blender_addon.restore.run import RestoreRun  # noqa: E402
from blender_addon.rig.animation.playback import list_action_curves  # noqa: E402
from blender_addon.steps import StepStatus  # noqa: E402
from blender_addon.ui.activity import activity  # noqa: E402
from tests.bench.blender_speed.heavy_mesh import make_heavy  # noqa: E402
from tests.bench.blender_speed.stopwatch import Stopwatch  # noqa: E402
from tools.in_blender import driving  # noqa: E402
from tools.in_blender.driving import in_view, settle, until  # noqa: E402

PUSH_FRAME, REDRAWS, KEY_SPACING = 20, 5, 6
LONGEST_GAME_EXPORT = 30
"""Seconds. Blender's own exporter takes a sixth of a clip's length, in one call."""
SENDING = StepStatus("Sending the motion", 0.0, waiting=True)
stopwatch, ops = Stopwatch(), bpy.ops.surefoot


def ask_once(ask):
    """The engine is not timed here, so it restores each clip once and that answer serves every later restore."""

    def steps(restoring, order, notes, preview=None):
        kept = Path(answers, f"{order.task}-{len(order.people[0].motion)}")
        if not kept.exists():
            kept.write_bytes((yield from ask(restoring, order, notes, preview)))
            return kept.read_bytes()
        yield SENDING._replace(long=True)
        order.body()
        yield SENDING
        if preview:
            preview.start(unpack_previews(kept.read_bytes()))
            preview.update()
            yield SENDING
        if not (key_frames := order.people[0].options.key_frames):
            return kept.read_bytes()
        with stopwatch.paused():
            (answer,) = unpack_restorations(kept.read_bytes())
            return pack_restorations([replace(answer, report=replace(answer.report, key_frames=list(key_frames)))])

    return steps


def scene():
    return bpy.context.scene


def character():
    return bpy.context.view_layer.objects.active


def at_rest():
    preview = live.get_preview(scene())
    assert not activity.failure and not (preview and preview.failure), activity.failure or preview.failure
    return not activity.status and (not preview or preview.is_idle)


def click(operator, **arguments):
    with in_view():
        operator("INVOKE_DEFAULT", True, **arguments)
    if preview := live.get_preview(scene()):
        preview.end_playback()  # it runs by the clock
    yield from until(at_rest, 3000)


def through_the_file_browser(operator, path, **arguments):
    yield from click(operator, filepath=str(path), **arguments)
    windows = bpy.context.window_manager.windows
    for kind, value in (("MOUSEMOVE", "NOTHING"), ("RET", "PRESS")):
        windows[1].event_simulate(kind, value, x=windows[1].width // 2, y=windows[1].height // 2)
        yield from settle()
    yield from until(lambda: len(windows) == 1)
    yield from until(at_rest, 600)


def measure_with_a_constraint():
    """Such a rig is played frame by frame."""
    constraints = character().pose.bones["root"].constraints
    constraints.new("LIMIT_LOCATION")
    yield from click(ops.measure)
    constraints.remove(constraints[0])


def switch():
    for restored in (False, True):
        yield from click(ops.show, restored=restored)


def redraw():
    for _ in range(REDRAWS):
        for area in driving.window().screen.areas:
            area.tag_redraw()
        yield


def restore_edited_contacts():
    scene().frame_set(PUSH_FRAME)
    with in_view():
        stopwatch.timed(setattr)(character().surefoot_contacts, "left_foot", "SLIDING")
    yield from click(ops.restore)


def restore_with(**settings):
    for name, value in settings.items():
        setattr(scene().surefoot, name, value)
    yield from click(ops.restore)
    for name in settings:
        scene().surefoot.property_unset(name)


def restore_with_an_override():
    yield from click(ops.add_override, kind="KEEP_PATH", first=30, last=60)
    yield from click(ops.restore)
    character().surefoot_overrides.spans.clear()


@contextmanager
def another_character(clip):
    """It is selected meanwhile."""
    first, before = character(), set(bpy.data.objects)
    with in_view(), stopwatch.paused():
        first.select_set(False)
        ops.import_motion(filepath=str(clip))
    yield first
    bpy.data.batch_remove(set(bpy.data.objects) - before)
    first.select_set(True)
    bpy.context.view_layer.objects.active = first


def retarget(clip):
    with another_character(clip) as source:
        yield from click(ops.retarget, source=source.name)


def restore_hand_keyed(clip):
    """With a hand pinned to an object throughout."""
    with another_character(clip):
        for points in (curve.keyframe_points for curve in list_action_curves(character())):
            points.foreach_get("co", (keys := np.empty((len(points), 2), np.float32)).ravel())
            keys = np.vstack([keys[:-1:KEY_SPACING], keys[-1:]])
            points.clear()
            points.add(len(keys))
            points.foreach_set("co", keys.ravel())
            points.id_data.update_tag()
        yield from click(ops.add_pin, part="LEFT_HAND", first=scene().frame_start, last=scene().frame_end)
        scene().collection.objects.link(rail := bpy.data.objects.new("Rail", None))
        character().surefoot_pins.spans[0].target = rail
        yield from click(ops.restore)


def drag_the_push():
    hit = scene().surefoot.hits[0]
    newtons, tip = hit.newtons, driving.pixel_of(arrows.get_arrow_ends(hit)[1])
    end = yield from driving.take_and_move(tip, np.array([0, -60]))
    yield from driving.mouse("LEFTMOUSE", "RELEASE", end)
    assert scene().surefoot.hits[0].newtons != newtons
    live.get_preview(scene()).end_playback()
    yield from until(at_rest)


def play(first):
    for frame in range(first, first + REDRAWS):
        scene().frame_current = frame
        yield
        yield from until(at_rest, 600)


def move_the_character():
    character().location.x += 0.1
    yield from settle()
    yield from until(at_rest, 600)


def own(work):
    with in_view():
        stopwatch.timed(work)()
    yield


def features(clip, heavy):
    yield "Import", through_the_file_browser(ops.import_motion, clip)
    if heavy:
        with in_view():
            make_heavy(character(), range(scene().frame_start, scene().frame_end + 1))
    yield "Measure", click(ops.measure)
    yield "Measure a constrained rig", measure_with_a_constraint()
    yield "Find Flaws", click(ops.find_flaws)
    yield "Restore", click(ops.restore)
    yield "Original and Restored", switch()
    scene().surefoot.show_physics = True
    yield f"Panels and overlays, {REDRAWS} times", redraw()
    yield "Restore edited contacts", restore_edited_contacts()
    yield "Automatic contacts", click(ops.automatic_contacts)
    if not heavy:  # the mesh plays no part in these
        yield "Restore with an override", restore_with_an_override()
        yield "Restore, sparse keys", restore_with(sparse_keys=True)
        yield "Restore a frame range", restore_with(use_range=True, first_frame=30, last_frame=60)
        yield "Restore hand-keyed work", restore_hand_keyed(clip)
        yield "Retarget", retarget(clip)
        if int(clip.stem) <= LONGEST_GAME_EXPORT:
            exporting = through_the_file_browser(ops.export_motion, Path(folder, "game.glb"), file_format="GLB")
            yield "Export for a game", exporting
    yield "Export", through_the_file_browser(ops.export_motion, Path(folder, "exported.npz"))
    yield "Add a push, and preview", click(ops.add_push, frame=PUSH_FRAME, force=(400, 0, 0))
    yield "Drag the push", drag_the_push()
    yield f"Preview {REDRAWS} frames", play(PUSH_FRAME + 10)
    yield "Add a projectile", click(ops.add_projectile, frame=PUSH_FRAME + 30)
    yield "Move the previewed character", move_the_character()
    yield "Bake", click(ops.bake)
    yield "Blender's own: a frame change", own(lambda: scene().frame_set(5))
    yield "Blender's own: an undo step", own(bpy.ops.ed.undo_push)


def clear_scene():
    live.stop()
    scene().surefoot.hits.clear()
    scene().timeline_markers.clear()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.actions])
    for name in ("exported.npz", "game.glb"):
        Path(folder, name).unlink(missing_ok=True)


def open_every_panel():
    panels = [cls for cls in blender_addon.CLASSES if issubclass(cls, bpy.types.Panel)]
    for panel in reversed(panels):
        bpy.utils.unregister_class(panel)
    for panel in panels:
        panel.bl_options = set()
        bpy.utils.register_class(panel)


def session():
    bpy.context.preferences.edit.undo_steps, scenes = 2, {}
    RestoreRun._ask = ask_once(RestoreRun._ask)
    open_every_panel()
    yield from driving.open_panel(str(Path(folder, f"{lengths[0]}.npz")))
    stopwatch.watch_the_addon()
    for heavy, length in product((False, True), lengths):
        clear_scene()
        updates = []
        timed = scenes[f"{length} s{', heavy' * heavy}"] = {}
        for name, steps in features(Path(folder, f"{length}.npz"), heavy):
            yield from settle()
            stopwatch.calls, stopwatch.updates = [], []
            yield from steps
            timed[name] = sum(stopwatch.calls), max(stopwatch.calls)
            updates += stopwatch.updates
        timed["Blender's own: updates"] = sum(updates), max(updates)
    Path(folder, "timings.json").write_text(json.dumps({"package": blender_addon.__name__, "scenes": scenes}))


driving.run(session())
