"""One person's way through a restore: which of their frames are solved, on what, and the report."""

from dataclasses import replace

from .core.contacts import Support
from .core.motion.metrics import Figures, measure
from .core.motion.motion import Motion
from .core.option_checks import check_options
from .core.options import Options
from .core.physics_report import PhysicsReport
from .core.progress import Progress
from .core.report import Report, Restoration
from .core.splicing import spliced, with_shifted_contacts
from .core.terrain import Terrain
from .ptm.company import Member
from .ptm.contacts.spans import contacts_of, plan_states
from .ptm.cycle import Cycle
from .ptm.excerpt import Excerpt
from .ptm.joining import joined, with_locked
from .ptm.preparation import Preparation, prepare
from .restore.repair.camera import carry_camera, measure_image_shift
from .restore.repair.detection import FlawFindings
from .restore.repair.stage import repair_motion
from .scope import Scope, with_still_props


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
        self.repaired = with_locked(repaired, self.motion, options.locked)
        self.found = FlawFindings(list(filter(self.scope.touches, found.flaws)), found.notes)

    def prepare(self, company: list[Member], progress: Progress) -> None:
        motion, options = self.cycle.unrolled(self.repaired, self.options)
        excerpt, lap = Excerpt(), self.cycle.lap
        if self.scope.base:
            excerpt = Excerpt(self.scope.kept, self.cycle.on_belt(self.scope.base))
        elif lap:
            excerpt = Excerpt(slice(lap, len(motion) - lap))
        placed = self.member in company and any(map(self.member.meets, company))
        self.member.prepared = prepare(motion, progress, options, self.props, excerpt, placed)

    def without_physics(self) -> Restoration:
        base, kept = self.scope.base, self.scope.kept
        result = joined(base, self.repaired[kept], kept.start) if base else self.repaired
        figures = self._figures(self.motion, []), self._figures(result, [])
        notes = self.notes + self.found.notes
        return Restoration(
            result, Report(*figures, None, self.found.flaws, notes, measure_image_shift(self.motion, result))
        )

    def finish(self, prepared: Preparation, piece: Motion, physics: PhysicsReport) -> Restoration:
        """From the kept frames as they were performed."""
        motion, cycle, (kept, base, earlier) = self.motion, self.cycle, self.scope
        solved = cycle.closed(with_locked(piece, self.repaired[kept], self.options.locked))
        if base:
            solved = joined(cycle.on_belt(base), solved, kept.start)
        travel = cycle.travel(solved, whole=not base)
        root = solved.root - travel
        if base:  # to the last bit
            root[: kept.start], root[kept.stop :] = base.root[: kept.start], base.root[kept.stop :]
            physics = spliced(physics, kept.start, len(motion), earlier.report.physics if earlier else None)
        if travel.any():
            physics = with_shifted_contacts(physics, -travel)
        result = replace(self.repaired, rotations=solved.rotations, root=root)
        if motion.footage and not self.options.frames:
            result = replace(result, footage=carry_camera(motion.footage, self.repaired, result))
        self.member.motion, self.member.prepared = result, None

        contacts = contacts_of(prepared.standard.per_original_frame(plan_states(prepared.plan)), kept.start)
        placement = prepared.standard.placed_by(prepared.target)
        supports = [] if self.props else [placement.support_in_world(block) for block in prepared.blocks]
        flaws, notes = self.found.flaws, self.notes + self.found.notes
        if earlier:
            contacts, supports = list(self.options.contacts or ()), earlier.report.supports
            flaws, notes = earlier.report.flaws, earlier.report.notes
        before = earlier.report.before if earlier else self._figures(cycle.on_belt(motion), supports)
        after, shift = self._figures(solved, supports), measure_image_shift(motion, result)
        return Restoration(result, Report(before, after, physics, flaws, notes, shift, contacts, supports))

    def _figures(self, motion: Motion, supports: list[Support]) -> Figures:
        first, last = self.options.frames or (0, len(motion))
        ground = self.props or Terrain((support.collider() for support in supports), self.options.floor_height)
        return measure(motion[first : last + 1], ground.floor_height, ground.heights)
