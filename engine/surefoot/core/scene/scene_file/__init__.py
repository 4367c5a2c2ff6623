"""Scene files: JSON that says what happens to a clip. docs/scene-files.md describes the format."""

from dataclasses import fields, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ... import checks
from ...errors import SurefootError
from ...formats import read_capture
from ...motion.limits import FPS_RANGE, MOST_FRAMES, MOST_FRAMES_IN_ALL
from ...motion.motion import Motion
from ...motion.rotations import yaw_matrix
from ...motion.skeleton import JOINT
from ..body import GRAVITY
from ..colliders import Collider
from ..description import GREATEST_SPEED, Character, Projectile, Push, Scene
from ..keys import STRENGTH
from ..limits import (
    FARTHEST,
    MOST_CHARACTERS,
    MOST_COLLIDERS,
    MOST_PROJECTILES,
    MOST_PUSHES,
    check_triangle_count,
)
from ..pins import MOST_PINS, Pin
from ..presets import PRESETS
from .collider_entries import read_collider
from .entries import JsonObject, read_document

VERSION = 1
FLIGHT_SECONDS = 0.4


class SceneFile(NamedTuple):
    scene: Scene
    files: list[Path]  # every file that was read for it
    notes: list[str]  # what had to be assumed about its clips


def read_scene(path: str | PathLike[str], clip: Motion) -> SceneFile:
    """`clip` is played by each character that names no clip of its own."""
    notes: list[str] = []
    try:
        document = read_document(Path(path))
        return SceneFile(_build_scene(document, clip, notes), document.files, notes)
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def list_named_files(path: Path) -> list[Path]:
    """The paths of the clips and meshes that a scene file names. Those files are not read."""
    try:
        document = read_document(path)
        for name, most, field in (("characters", MOST_CHARACTERS, "clip"), ("colliders", MOST_COLLIDERS, "mesh")):
            document.read_each(name, most, partial(_name_file, field))
        return document.files[1:]
    except SurefootError as error:
        raise SurefootError(f"{path}: {error}") from error


def _name_file(field: str, entry: JsonObject) -> None:
    if field in entry:
        entry.read_file(field, Path)


def _build_scene(document: JsonObject, clip: Motion, notes: list[str]) -> Scene:
    if document.get("version") != VERSION:
        found = f"is {checks.abbreviate(document.get('version'))}" if "version" in document else "is missing"
        raise SurefootError(f'version {found}. Write "version": {VERSION}, the only format that this Surefoot reads.')
    document.allow("version", "characters", "pushes", "projectiles", "colliders", "floor_height", "seed")
    lengths, triangles = [], []

    def read_next_character(entry: JsonObject) -> Character:
        made = _read_character(entry, clip, notes)
        lengths.append(len(made.motion))
        if sum(lengths) > MOST_FRAMES_IN_ALL:
            raise SurefootError(f"clip, with those before, has over {MOST_FRAMES_IN_ALL} frames. Use shorter clips.")
        return made

    cast = Scene(document.read_each("characters", MOST_CHARACTERS, read_next_character) or [Character(clip)])

    def read_next_collider(entry: JsonObject) -> Collider:
        made = read_collider(entry, cast)
        triangles.append(len(made.triangles))
        check_triangle_count(sum(triangles), "faces, with those before")
        return made

    return Scene(
        cast.characters,
        document.read_each("pushes", MOST_PUSHES, lambda entry: _read_push(entry, cast)),
        document.read_each("projectiles", MOST_PROJECTILES, lambda entry: _read_projectile(entry, cast)),
        document.read_each("colliders", MOST_COLLIDERS, read_next_collider),
        **document.get_given("floor_height", "seed"),
    )


def _read_character(entry: JsonObject, clip: Motion, notes: list[str]) -> Character:
    settings = [field.name for field in fields(Character) if field.name not in ("motion", "keys", "pins")]
    entry.allow("clip", "fps", "position", "heading_degrees", "keys", "pins", *settings)
    if "fps" in entry and "clip" not in entry:
        raise SurefootError("fps is the rate of the character's own clip, but it names none. Remove it.")
    if "clip" in entry:
        fps = checks.require_number("fps", entry.get("fps"), *FPS_RANGE) if "fps" in entry else None
        capture = entry.read_file("clip", lambda path: read_capture(path, fps))
        notes += [f"{entry.files[-1]}: {note}" for note in capture.notes]
        clip = capture.motion
    if "heading_degrees" in entry:
        heading = np.radians(checks.require_number("heading_degrees", entry.get("heading_degrees"), -360, 360))
        left_x, left_y, _ = clip.rotations[0, 0, :, 0]
        turned = clip.turned(yaw_matrix(heading - np.arctan2(-left_x, left_y)))
        clip = turned.shifted(clip.root[0] - turned.root[0])
    if "position" in entry:
        position = entry.get("position")
        length = 3 if isinstance(position, list) and len(position) > 2 else 2
        x, y, *lift = checks.require_vector("position", position, length, FARTHEST, "metres")
        clip = clip.shifted(np.array([x - clip.root[0, 0], y - clip.root[0, 1], sum(lift)]))
    keys: dict[str, list[tuple[Any, Any]]] = {}
    for frame, values in entry.read_each("keys", MOST_FRAMES, _read_key):
        for name, value in values.items():
            keys.setdefault(name, []).append((frame, value))
    pins = entry.read_each("pins", MOST_PINS, partial(_read_pin, len(clip)))
    return Character(clip, **entry.get_given(*settings), keys=keys, pins=pins)


def _read_key(entry: JsonObject) -> tuple[Any, dict[str, Any]]:
    entry.allow("frame", STRENGTH, "joint_stiffness")
    entry.require("frame")
    if not isinstance(joints := entry.get("joint_stiffness", {}), dict):
        raise SurefootError(f"joint_stiffness is {checks.abbreviate(joints)}. Give joints' names, each with a number.")
    joints = {checks.require_joint("joint_stiffness", joint): amount for joint, amount in joints.items()}
    return entry.get("frame"), joints | entry.get_given(STRENGTH)


def _read_pin(frame_count: int, entry: JsonObject) -> Pin:
    entry.allow("part", "first", "last", "place")
    entry.require("part")
    first, last = (
        checks.require_whole_number(name, entry.get(name, default), 0, frame_count - 1)
        for name, default in (("first", 0), ("last", frame_count - 1))
    )
    return Pin(entry.get("part"), first, last, entry.get("place"))


def _find_character(entry: JsonObject, cast: Scene) -> int:
    wanted, names = entry.get("character", 0), [character.name for character in cast.characters]
    if not isinstance(wanted, str):
        return checks.require_whole_number("character", wanted, 0, len(names) - 1)
    if names.count(wanted) != 1:
        raise SurefootError(
            f"character is {checks.abbreviate(wanted)}, but the characters' names are {checks.abbreviate(names)}. "
            "Give a name that exactly one has, or a place in that list, from 0."
        )
    return names.index(wanted)


def _read_push(entry: JsonObject, cast: Scene) -> Push:
    settings = [field.name for field in fields(Push) if field.name != "character"]
    entry.allow(*settings, "character", "preset", *(["toward"] if "preset" in entry else []))
    entry.require("frame", *(() if "preset" in entry else ("joint", "force")))
    character = _find_character(entry, cast)
    preset = _read_preset(entry, cast.characters[character]) if "preset" in entry else {}
    return Push(**preset | entry.get_given(*settings), character=character)


def _read_preset(entry: JsonObject, character: Character) -> dict[str, Any]:
    """The push's fields that its preset gives."""
    name, motion = checks.require_text("preset", entry.get("preset")), character.motion
    if name not in PRESETS:
        raise SurefootError(f"preset is {checks.abbreviate(name)}. {checks.suggest_name(name, PRESETS)}")
    preset, frame = PRESETS[name], checks.require_whole_number("frame", entry.get("frame"), 0, MOST_FRAMES)
    force = preset.compute_force(motion.rotations[min(frame, len(motion) - 1), 0], character.mass)
    if "toward" in entry:
        entry.require_one_of("toward", "force")
        way = np.array(checks.require_vector("toward", entry.get("toward"), 3, FARTHEST, "the world's axes"))
        if not way.any():
            raise SurefootError("toward has no length. Give a direction, such as [1, 0, 0].")
        way /= abs(way).max()
        force = list(way / np.linalg.norm(way) * preset.scale_newtons(character.mass))
    return preset.settings | {"force": force}


def _read_projectile(entry: JsonObject, cast: Scene) -> Projectile:
    settings = [field.name for field in fields(Projectile) if field.name != "velocity"]
    aimed = entry.require_one_of("velocity", "aim") == "aim"
    entry.allow(*settings, *(("aim", "flight_seconds", "character") if aimed else ("velocity",)))
    entry.require("frame", "position")
    projectile = Projectile(**entry.get_given(*settings), velocity=entry.get("velocity", (0, 0, 0)))
    return replace(projectile, velocity=_aim_projectile(entry, projectile, cast)) if aimed else projectile


def _aim_projectile(entry: JsonObject, projectile: Projectile, cast: Scene) -> list[float]:
    """The velocity that hits a point, or the place where the clip has a joint when the projectile arrives."""
    seconds = checks.require_number("flight_seconds", entry.get("flight_seconds", FLIGHT_SECONDS), 0.01, 10)
    if isinstance(entry.get("aim"), str):
        motion = cast.characters[_find_character(entry, cast)].motion
        arrival = min(projectile.frame + round(seconds * motion.fps), len(motion) - 1)
        aim = motion[arrival : arrival + 1].in_world()[0][0, JOINT[checks.require_joint("aim", entry.get("aim"))]]
    else:
        aim = np.array(checks.require_vector("aim", entry.get("aim"), 3, FARTHEST, "metres"))
    velocity = (aim - projectile.position) / seconds + [0, 0, GRAVITY * seconds / 2]
    if np.linalg.norm(velocity) > GREATEST_SPEED:
        raise SurefootError(f"aim needs a speed over {GREATEST_SPEED:g} m/s. Start nearer, or raise flight_seconds.")
    return list(velocity)
