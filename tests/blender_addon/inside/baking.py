"""Bakes a motion of the test's choosing, so that the keys can be held to an exact answer."""

import json
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.bake.baking import bake
from blender_addon.bake.clip import ArmatureClip
from blender_addon.bake.key_selection import BakeRequest
from blender_addon.bake.records import RESTORED
from blender_addon.bake.takes import install_take
from blender_addon.core.motion.metrics import measure
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.core.physics_report import PhysicsReport
from blender_addon.core.report import Report
from blender_addon.restore.markers import mark_review
from blender_addon.steps import run_to_end


def disturbed(motion, seed=0):
    """Every joint turned and the path moved, differently in each frame."""
    random = np.random.default_rng(seed)
    turns = rotvec_to_matrix(random.normal(0, 0.2, (len(motion), 22, 3)))
    return replace(motion, rotations=motion.rotations @ turns).shifted(random.normal(0, 0.1, (len(motion), 3)))


def bake_chosen(armature, choose=disturbed, spans=(), **shape):
    """`choose` gets the motion as it was read. Returns what it gave. `shape` is for `BakeRequest`."""
    clip = ArmatureClip(armature, bpy.context.scene, source_for=RESTORED)
    reading = run_to_end(clip.read())
    motion = choose(reading.motion)
    physics = PhysicsReport(1.0, [0.0] * len(motion), [], 0.0, 0.0)
    report = Report(measure(reading.motion), measure(motion), physics, review=list(spans))

    def keep(takes):
        takes[0].result.surefoot.report = json.dumps(report.to_dict())
        mark_review(armature, clip.scene, takes[0].result, clip.setup.frames, report)
        install_take(armature, takes[0])

    run_to_end(bake([BakeRequest(clip, reading, clip.setup.frames, motion, **shape)], RESTORED, keep))
    return motion


def push_down(owner, start):
    """Moves the action to a new NLA track."""
    animation = owner.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip
