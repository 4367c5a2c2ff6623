"""Bakes a motion of the test's choosing, so that the keys can be held to an exact answer."""

import json
from dataclasses import replace

import bpy
import numpy as np

from blender_addon.clip import Clip
from blender_addon.core.motion.metrics import measure
from blender_addon.core.motion.rotations import rotvec_to_matrix
from blender_addon.core.physics_report import PhysicsReport
from blender_addon.core.report import Report
from blender_addon.keying.baking import bake
from blender_addon.keying.shaping import Performance
from blender_addon.steps import finish
from blender_addon.takes.records import RESTORED
from blender_addon.takes.take import keep_take, mark_helped_spans


def disturbed(motion, seed=0):
    """Every joint turned and the path moved, differently in each frame."""
    random = np.random.default_rng(seed)
    turns = rotvec_to_matrix(random.normal(0, 0.2, (len(motion), 22, 3)))
    return replace(motion, rotations=motion.rotations @ turns).shifted(random.normal(0, 0.1, (len(motion), 3)))


def bake_chosen(armature, choose=disturbed, spans=(), **shape):
    """`choose` gets the motion as it was read. Returns what it gave. `shape` is for `Performance`."""
    clip = Clip(armature, bpy.context.scene, source_for=RESTORED)
    reading = finish(clip.read())
    motion = choose(reading.motion)
    physics = PhysicsReport(1.0, [0.0] * len(motion), list(spans), 0.0, 0.0)
    report = Report(measure(reading.motion), measure(motion), physics)

    def keep(takes):
        takes[0].result.surefoot.report = json.dumps(report.to_dict())
        mark_helped_spans(armature, clip.scene, takes[0].result, clip.setup.frames, report)
        keep_take(armature, takes[0])

    finish(bake([Performance(clip, reading, clip.setup.frames, motion, **shape)], RESTORED, keep))
    return motion


def push_down(owner, start):
    """Moves the action to a new NLA track."""
    animation = owner.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", start, animation.action)
    animation.action = None
    return strip
