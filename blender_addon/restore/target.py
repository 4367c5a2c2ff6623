"""One character in a restore: what is sent to the engine about it, and what is stored of the answer."""

import json
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..bake.clip import ArmatureClip
from ..bake.key_selection import BakeRequest
from ..bake.records import RESTORED
from ..bake.results import WRITING
from ..bake.takes import BakedTake, install_take
from ..core.errors import SurefootError
from ..core.flaws import Flaw
from ..core.motion.limits import check_limits
from ..core.motion.motion import Motion
from ..core.options import Options
from ..core.protocol import Person
from ..core.report import Report, Restoration
from ..core.review import Override
from ..core.rigs.mesh_fit.planting import plant_surface
from ..core.rigs.names import LIMBS
from ..core.rigs.transfer.interpretation import Interpretation
from ..engine.client import open_video
from ..io.footage import NO_LONGER_MATCHES, attach_footage
from ..rig.reading import RigReading
from ..steps import Steps, work_to_steps
from .contacts.edits import ContactEdits, key_contacts, read_contact_edits
from .flaws.spans import read_flaws, read_kept_flaws, write_flaws
from .incremental import encode_motion
from .inherited import apply_interpretation, load_interpretation
from .keyed.key_poses import read_keyed_options
from .keyed.pins import read_pins
from .markers import mark_review
from .physics import encode_physics
from .review.overrides import add_override, read_overrides

_NO_CAMERA = "A video needs the capture's camera, and this character has none. Clear Video."


class RestoreTarget:
    """Raises at once for a character that cannot be restored. `rows` index those of the clip's `frames` to restore."""

    def __init__(self, armature: Object, scene: Scene, shared: Options, wanted: range | None) -> None:
        """`shared` are the scene's options. `wanted` are the scene's frames to restore, or None for all."""
        self.clip = ArmatureClip(armature, scene, source_for=RESTORED)
        self.frames = frames = self.clip.setup.frames
        self.rows = rows = _frames_to_rows(frames, wanted)
        self._edits, self._listed = read_contact_edits(armature), read_flaws(armature, frames)
        self.options = replace(
            shared,
            flaws=read_kept_flaws(armature, frames),
            frames=None if len(rows) == len(frames) else (rows[0], rows[-1]),
            overrides=read_overrides(armature, frames),
            **armature.surefoot_controls.read_options(),
            **read_keyed_options(self.clip) if shared.physics else {},
        )
        settings, has_few_keys = scene.surefoot, self.options.key_frames and armature.surefoot_keyed.few_keys
        self._tolerance = settings.tolerance_mm / 1000 if settings.sparse_keys or has_few_keys else None
        self._proposed: list[Override] = []
        if self._edits and shared.physics:
            self.options = replace(self.options, contacts=self._edits.move_to_clip(frames).crop(rows))
        self._inherited = load_interpretation(armature, frames) if shared.physics else None
        if self._inherited:
            self.options = apply_interpretation(self.options, self._inherited)
            if self._inherited.contacts is not None and not self._edits:
                contacts = ContactEdits(self._inherited.contacts, frames, range(len(frames)))
                self.options = replace(self.options, contacts=contacts.crop(rows))
        self.options = replace(self.options, locked=(*self.options.locked, *self.clip.setup.rig.missing_ends))
        settings = armature.surefoot_repair
        self._uses_footage = shared.repair and settings.use_footage
        self._needs_video = self._uses_footage and bool(settings.video)
        if self._needs_video:
            if not settings.contents:
                raise SurefootError(_NO_CAMERA)
            open_video(Path(bpy.path.abspath(settings.video, library=armature.library))).close()

    def propose_override(self, override: Override) -> None:
        """Restores with one more override. It is listed only with the result, so a cancel leaves the list as it was."""
        self._proposed.append(override := replace(override, factor=round(override.factor, 4)))
        self.options = replace(self.options, overrides=(*self.options.overrides, override))

    def make_person(self, reading: RigReading) -> Steps[tuple[Person, list[str]]]:
        """The engine's input for this character, and notes for the user."""
        check_limits(reading.motion)
        motion, notes = attach_footage(self.clip.armature, reading)
        if not self._uses_footage:  # the camera alone guides no repair, but must move with the body
            camera = motion.footage and replace(motion.footage, keypoints=None, masks=None, video=None)
            motion, notes = replace(motion, footage=camera), []
        if self._needs_video and not motion.footage:
            raise SurefootError(f"{NO_LONGER_MATCHES} Clear Video, or import the capture again.")
        if self.options.physics:
            self.options = replace(self.options, pins=(yield from read_pins(self.clip, reading)))
        options = replace(self.options, floor_height=self.options.floor_height * reading.metres_per_unit)
        return Person(motion, options, self._needs_video), notes

    def complete_report(self, report: Report, notes: list[str]) -> Report:
        """With these `notes`, and with what was found in the source of a retargeted action."""
        inherited = self._inherited or Interpretation()
        known = [span for span in report.review if span not in inherited.review]
        review = sorted((*known, *inherited.review), key=lambda span: span.first)
        return replace(report, notes=[*dict.fromkeys((*notes, *inherited.notes, *report.notes))], review=review)

    def plant_mesh(self, reading: RigReading, restoration: Restoration) -> Steps[Motion]:
        """The restored motion, with the character's own soles where the simulated body's were."""
        options, motion = self.options, restoration.motion
        is_held = options.is_directed or any(joint.endswith(LIMBS[0]) for joint in options.locked)
        if not (reading.surface and restoration.report.physics) or is_held:
            return motion
        free = np.isin(np.arange(len(motion)), self.rows)
        for override in (each for each in restoration.report.overrides if each.kind == "as_is"):
            free[override.first : override.last + 1] = False
        floor, contacts = options.floor_height * reading.metres_per_unit, restoration.report.contact_spans
        planting = plant_surface(motion, reading.surface, contacts, floor, free, options.loop)
        return (yield from work_to_steps(WRITING, planting))

    def make_bake_request(self, reading: RigReading, restoration: Restoration) -> BakeRequest:
        repeats = self.options.loop and self.options.physics
        key_rows = dict(zip(self.options.key_frames, restoration.report.key_frames, strict=True))
        return BakeRequest(
            self.clip, reading, self.frames, restoration.motion, self.rows, self._tolerance, repeats, key_rows
        )

    def check_contacts_unchanged(self) -> None:
        """Edits made during the restore would be lost, because they are in the result that it replaces."""
        if read_contact_edits(self.clip.armature) != self._edits:
            raise self.clip.make_changed_error()

    def encode_records(self, reading: RigReading, restoration: Restoration) -> Steps[dict[str, str]]:
        """The long texts to store on the result, by the names of their properties."""
        floor_height = self.options.floor_height * reading.metres_per_unit
        physics = yield from encode_physics(restoration.motion, reading.to_world, floor_height)
        yield WRITING._replace(long=True)
        report = json.dumps(restoration.report.to_dict())
        yield WRITING._replace(long=True)
        return {"physics": physics, "report": report, "motion": encode_motion(restoration.motion)}

    def keep(self, take: BakedTake, report: Report, records: dict[str, str]) -> None:
        """Shows the new take, and stores the records, markers, contact keys and spans that go with it."""
        armature, options, result, edits = self.clip.armature, self.options, take.result, self._edits
        for name, text in records.items():
            setattr(result.surefoot, name, text)
        mark_review(armature, self.clip.scene, result, self.frames, report)
        install_take(armature, take)
        result.surefoot.anchor.record(armature, self.frames)
        key_contacts(armature, result, self.frames, self.rows, report, edits and edits.move_to_clip(self.frames))
        result.surefoot.repaired = options.repair
        for override in self._proposed:
            add_override(armature, self.frames, override)
        if options.repair:
            self._update_flaw_list(report.flaws if options.flaws is None else list(options.flaws))

    def _update_flaw_list(self, flaws: list[Flaw]) -> None:
        """Lists `flaws`, unless the user has edited the list during the restore."""
        if read_flaws(self.clip.armature, self.frames) == self._listed:
            write_flaws(self.clip.armature, self.frames, flaws, keep=self.options.flaws is not None)


def _frames_to_rows(frames: range, wanted: range | None) -> range:
    if wanted is None:
        return range(len(frames))
    rows = range(max(wanted.start - frames.start, 0), min(wanted.stop - frames.start, len(frames)))
    if not rows:
        raise SurefootError(f"The frame range is outside the clip. Choose frames from {frames[0]} to {frames[-1]}.")
    return rows
