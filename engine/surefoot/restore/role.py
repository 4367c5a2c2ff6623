"""One person's way through a restore: which of their frames are solved, on what, and the report."""

from dataclasses import replace

from ..core.motion.metrics import Metrics, measure
from ..core.motion.motion import Motion
from ..core.option_checks import check_options
from ..core.options import Options
from ..core.physics_report import PhysicsReport
from ..core.progress import Progress
from ..core.report import Report, Restoration
from ..core.scene.contacts import Support
from ..core.scene.terrain import Terrain
from .blending import copy_joints, splice_motion
from .contacts.spans import plan_to_states, states_to_contacts
from .editing.excerpt import Excerpt
from .editing.loops import Cycle
from .editing.multi_character import Member
from .editing.ranges import Scope
from .editing.report_splicing import shift_contacts, splice_report
from .props import with_still_props
from .repair.camera import carry_camera, measure_image_shift
from .repair.detection import FlawFindings
from .repair.stage import repair_motion
from .trajectory import Trajectory, plan_trajectory


class Role:
    def __init__(self, motion: Motion, options: Options) -> None:
        check_options(options, motion)
        self.motion = self.repaired = motion
        self.cycle = Cycle.of(motion, options)
        self.options, self.props, self.notes = with_still_props(motion, options, self.cycle.in_place)
        self.scope = Scope.of(motion, self.options, self.cycle)
        self.member = Member(self.scope.base or motion, options.start, first=self.scope.kept.start)
        self.found = FlawFindings([], [])

    def repair(self, progress: Progress) -> None:
        options, earlier = self.options, self.scope.earlier
        if not options.repair:
            return
        if earlier:
            options = replace(options, flaws=tuple(filter(self.scope.touches, earlier.report.flaws)))
        repaired, found = repair_motion(self.motion, options, progress)
        self.repaired = copy_joints(repaired, self.motion, options.locked)
        self.found = FlawFindings(list(filter(self.scope.touches, found.flaws)), found.notes)

    def prepare(self, company: list[Member], progress: Progress) -> None:
        motion, options = self.cycle.unrolled(self.repaired, self.options)
        excerpt, lap = Excerpt(), self.cycle.lap
        if self.scope.base:
            excerpt = Excerpt(self.scope.kept, self.cycle.on_belt(self.scope.base))
        elif lap:
            excerpt = Excerpt(slice(lap, len(motion) - lap))
        placed = self.member in company and any(map(self.member.meets, company))
        self.member.prepared = plan_trajectory(motion, progress, options, self.props, excerpt, placed)

    def without_physics(self) -> Restoration:
        base, kept = self.scope.base, self.scope.kept
        result = splice_motion(base, self.repaired[kept], kept.start) if base else self.repaired
        figures = self._figures(self.motion, []), self._figures(result, [])
        notes = self.notes + self.found.notes
        return Restoration(
            result, Report(*figures, None, self.found.flaws, notes, measure_image_shift(self.motion, result))
        )

    def finish(self, prepared: Trajectory, piece: Motion, physics: PhysicsReport) -> Restoration:
        """From the kept frames as they were performed."""
        motion, cycle, (kept, base, earlier) = self.motion, self.cycle, self.scope
        solved = cycle.closed(copy_joints(piece, self.repaired[kept], self.options.locked))
        if base:
            solved = splice_motion(cycle.on_belt(base), solved, kept.start)
        travel = cycle.travel(solved, whole=not base)
        root = solved.root - travel
        if base:  # to the last bit
            root[: kept.start], root[kept.stop :] = base.root[: kept.start], base.root[kept.stop :]
            physics = splice_report(physics, kept.start, len(motion), earlier.report.physics if earlier else None)
        if travel.any():
            physics = shift_contacts(physics, -travel)
        result = replace(self.repaired, rotations=solved.rotations, root=root)
        if motion.footage and not self.options.frames:
            result = replace(result, footage=carry_camera(motion.footage, self.repaired, result))
        self.member.motion, self.member.prepared = result, None

        contacts = states_to_contacts(prepared.standard.per_original_frame(plan_to_states(prepared.plan)), kept.start)
        placement = prepared.standard.find_placement(prepared.target)
        supports = [] if self.props else [placement.support_to_world(block) for block in prepared.blocks]
        flaws, notes = self.found.flaws, self.notes + self.found.notes
        if earlier:
            contacts, supports = list(self.options.contacts or ()), earlier.report.supports
            flaws, notes = earlier.report.flaws, earlier.report.notes
        before = earlier.report.before if earlier else self._figures(cycle.on_belt(motion), supports)
        after, shift = self._figures(solved, supports), measure_image_shift(motion, result)
        return Restoration(result, Report(before, after, physics, flaws, notes, shift, contacts, supports))

    def _figures(self, motion: Motion, supports: list[Support]) -> Metrics:
        first, last = self.options.frames or (0, len(motion))
        ground = self.props or Terrain((support.collider() for support in supports), self.options.floor_height)
        return measure(motion[first : last + 1], ground.floor_height, ground.measure_clearances)
