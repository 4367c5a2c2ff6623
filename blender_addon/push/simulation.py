"""Keeps the DROP simulation of a Blender scene up to date. The preview plays it, and Bake keys it."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object, Scene

from ..addresses import find_object, find_scene
from ..bake.clip import ArmatureClip
from ..bake.records import PUSHED
from ..colliders import READING_COLLIDERS, is_same_collider, list_colliders, read_collider
from ..core.errors import SurefootError
from ..core.motion.motion import Motion
from ..core.scene import description
from ..core.scene.colliders import Collider
from ..core.scene.pins import Pin
from ..engine.local import require_mujoco
from ..restore.keyed.pins import list_pins
from ..rig.checks import check_keyable
from ..rig.reading import get_frame_rate, get_scene_unit
from ..rig.rig import Rig
from ..rig.shared_world import SharedWorld, make_shared_world
from ..steps import Steps, StepStatus
from .conversion import check_not_orphaned, make_character, make_projectile, make_push, read_source_pins, read_target
from .hits import PROJECTILE, PUSH, is_in_scene, list_characters, list_enabled_hits
from .source_clip import SourceClip, read_source_clip

if TYPE_CHECKING:
    from ..core.drop.simulation import Simulation

_SIMULATING = StepStatus("Simulating", 1.0, long=True)
_SIMULATOR_MODULES = "settings", "character.particle_body", "behaviours.transitions", "simulation"
"""Each imports about a quarter of `core.drop`."""


def _load_simulator() -> Steps[None]:
    """In steps, because the first time the imports would stall the interface for a quarter of a second."""
    yield _SIMULATING
    require_mujoco()
    for name in ("mujoco", *(f"..core.drop.{name}" for name in _SIMULATOR_MODULES)):
        import_module(name, __package__)
        yield _SIMULATING


@dataclass(frozen=True)
class SceneSimulation:
    """A DROP scene and its simulation, with Blender's clips and hit ids in the order of its characters and hits."""

    scene: description.Scene
    simulation: "Simulation"
    world: SharedWorld
    sources: list[SourceClip]
    push_ids: list[str]
    projectile_ids: list[str]

    def get_pose(self, character: int, row: int) -> Motion:
        """A character's motion of one frame, on a simulated row."""
        return self.simulation.build_motion(character, row, row + 1)

    def get_joints(self, character: int, row: int) -> np.ndarray:
        """A character's joints (22, 3) in Blender's world, on a simulated row."""
        return self.world.to_blender(self.get_pose(character, row).in_world()[0][0])

    def get_ball_path(self, hit_id: str, start: int, stop: int) -> np.ndarray:
        """A projectile's positions (n, 3) in Blender's world, on simulated rows."""
        return self.world.to_blender(
            self.simulation.build_projectile_path(self.projectile_ids.index(hit_id), start, stop)
        )

    def list_notes(self) -> list[str]:
        """A line for each thing that a character could not do in the frames simulated so far."""
        return [
            f"{source.clip.armature.name}, frame {self.world.frames.start + row}: {note}"
            for index, source in enumerate(self.sources)
            for row, note in self.simulation.collect_notes(index)
        ]

    def find_index(self, armature: Object) -> int:
        return [source.clip.address for source in self.sources].index(armature.as_pointer())


class SimulationCache:
    """Builds a scene's simulation.

    Settings are read at each `update`; clips and meshes are slow to read, so they are cached.
    """

    def __init__(self, scene: Scene) -> None:
        self.address = scene.as_pointer()
        self.scene_sim: SceneSimulation | None = None
        self._sources: dict[int, SourceClip] = {}
        self._colliders: dict[int, Collider] = {}
        self._targets: dict[int, tuple[float, ...]] = {}
        self._pins: dict[tuple[object, ...], tuple[Pin, ...]] = {}
        self._trusted_colliders: set[int] = set()
        self._world: SharedWorld | None = None

    @property
    def scene(self) -> Scene:
        return find_scene(self.address)

    def revalidate(self) -> None:
        """Forgets the clips that have changed. The next `update` reads those, the colliders and the targets again."""
        self._sources = {address: source for address, source in self._sources.items() if source.is_current()}
        self._forget_objects()

    def update(self, seed: int | None = None) -> Steps[SceneSimulation]:
        """Brings `scene_sim` up to date, in the last step. Simulated frames that no change can affect are kept."""
        for hit in list_enabled_hits(self.scene):
            check_not_orphaned(hit, self.scene)
        sources = yield from self._read_sources()
        frames = max((source.frames for source in sources), key=len)
        world = make_shared_world(
            [source.clip.armature.name for source in sources], [source.reading for source in sources], frames
        )
        if world != self._world:
            self._world = world
            self._forget_objects()
        colliders = yield from self._read_colliders(world)
        if self.scene_sim is None:
            yield from _load_simulator()

        scene = self.scene
        armatures = [source.clip.armature for source in sources]
        baked = frozenset().union(*(source.baked_hits for source in sources))
        hits = [hit for hit in list_enabled_hits(scene) if hit.id not in baked]
        pushes = [hit for hit in hits if hit.kind == PUSH and hit.character in armatures]
        projectiles = [hit for hit in hits if hit.kind == PROJECTILE]
        wanted = description.Scene(
            [
                make_character(
                    obj,
                    source.reading.motion,
                    world,
                    self._read_target(obj.surefoot.target, world),
                    self._read_pins(source),
                )
                for obj, source in zip(armatures, sources, strict=True)
            ],
            [
                make_push(hit, armatures.index(hit.character), world, self._read_target(hit.mark, world))
                for hit in pushes
            ],
            [make_projectile(hit, world) for hit in projectiles],
            colliders,
            scene.surefoot.floor_height * world.metres_per_unit,
            scene.surefoot.seed if seed is None else seed,
        )
        ids = ([hit.id for hit in some] for some in (pushes, projectiles))
        self.scene_sim = SceneSimulation(wanted, self._update_simulation(wanted), world, sources, *ids)
        return self.scene_sim

    def _update_simulation(self, wanted: description.Scene) -> "Simulation":
        if self.scene_sim is None:
            from ..core.drop.simulation import Simulation  # not before, since it would slow Blender's start

            return Simulation(wanted)
        if wanted != self.scene_sim.simulation.scene:
            self.scene_sim.simulation.update(wanted)
        return self.scene_sim.simulation

    def _forget_objects(self) -> None:
        self._trusted_colliders.clear()
        self._targets.clear()
        self._pins.clear()

    def _read_sources(self) -> Steps[list[SourceClip]]:
        clips = [self._open_clip(armature) for armature in list_characters(self.scene)]
        if not clips:
            raise SurefootError("No character reacts yet. Select one, and add a push or a projectile.")
        start = min(clip.setup.frames.start for clip in clips)
        for clip in clips:
            known = self._sources.get(clip.address)
            if not (known and known.clip is clip and known.frames.start == start):
                self._sources[clip.address] = yield from read_source_clip(clip, start)
        return [self._sources[clip.address] for clip in clips]

    def _open_clip(self, armature: Object) -> ArmatureClip:
        scene, known = self.scene, self._sources.get(armature.as_pointer())
        if known and (known.clip.setup.fps, known.clip.setup.unit) == (get_frame_rate(scene), get_scene_unit(scene)):
            return known.clip
        check_keyable(armature, Rig.from_armature(armature))
        return ArmatureClip(armature, scene, source_for=PUSHED)

    def _read_colliders(self, world: SharedWorld) -> Steps[list[Collider]]:
        names = {obj.as_pointer(): obj.name for obj in list_colliders(self.scene)}
        for address, name in names.items():
            if address not in self._trusted_colliders:
                yield READING_COLLIDERS
                collider = yield from read_collider(find_object(address, name), self.scene, world)
                # The simulation tells colliders apart by identity, and would start again for an equal one.
                if not (address in self._colliders and is_same_collider(self._colliders[address], collider)):
                    self._colliders[address] = collider
                self._trusted_colliders.add(address)
        return [self._colliders[address] for address in names]

    def _read_pins(self, source: SourceClip) -> tuple[Pin, ...]:
        if not source.clip.armature.is_property_set("surefoot_pins"):  # reading it would add it to the object
            return ()
        stored = list_pins(source.clip.armature)
        key = source, *((p.part, p.first_row, p.last_row, p.target and p.target.name, p.keep_offset) for p in stored)
        if key not in self._pins:
            self._pins[key] = read_source_pins(source)
        return self._pins[key]

    def _read_target(self, target: Object | None, world: SharedWorld) -> tuple[float, ...] | None:
        if target is None or not is_in_scene(self.scene, target):
            return None
        if target.as_pointer() not in self._targets:
            self._targets[target.as_pointer()] = read_target(target, self.scene, world)
        return self._targets[target.as_pointer()]
