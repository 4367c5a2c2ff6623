"""A Blender scene's simulation, kept up to date. The preview plays it and Bake keys it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from bpy.types import Object, Scene

from ..addresses import object_at, scene_at
from ..clip import Clip
from ..core.drop import scene as drop
from ..core.errors import SurefootError
from ..rig.checks import check_keyable
from ..rig.reading import frame_rate, scene_unit
from ..rig.rig import Rig
from ..steps import Status, Steps
from ..takes.records import PUSHED
from .actor import Actor, read_actor
from .cast import PROJECTILE, PUSH, characters_of, colliders_of, enabled_hits, is_in
from .props import READING_COLLIDERS, is_same_collider, read_collider, read_target
from .staging import character_of, check_not_orphaned, projectile_of, push_of
from .world import World, shared_world

if TYPE_CHECKING:
    from ..core.drop.reactor import Reactor


@dataclass(frozen=True)
class Staged:
    """The reactor's scene, with what stands for its characters, pushes and projectiles in Blender, in their order."""

    scene: drop.Scene
    reactor: "Reactor"
    world: World
    actors: list[Actor]
    push_ids: list[str]
    projectile_ids: list[str]

    def joints(self, character: int, row: int) -> np.ndarray:
        """(22, 3) in Blender's world, for a simulated row."""
        return self.world.to_blender(self.reactor.motion(character, row, row + 1).in_world()[0][0])

    def ball_path(self, hit_id: str, start: int, stop: int) -> np.ndarray:
        """(n, 3) in Blender's world, for simulated rows."""
        return self.world.to_blender(self.reactor.projectile_path(self.projectile_ids.index(hit_id), start, stop))

    def index_of(self, armature: Object) -> int:
        return [actor.clip.address for actor in self.actors].index(armature.as_pointer())


class Rehearsal:
    """Clips and meshes are slow to read, so they are trusted until `doubt` is called. Settings are read each time."""

    def __init__(self, scene: Scene) -> None:
        self.address = scene.as_pointer()
        self.staged: Staged | None = None
        self._actors: dict[int, Actor] = {}
        self._colliders: dict[int, drop.Collider] = {}
        self._targets: dict[int, tuple[float, ...]] = {}
        self._trusted_colliders: set[int] = set()
        self._world: World | None = None

    @property
    def scene(self) -> Scene:
        return scene_at(self.address)

    def doubt(self) -> None:
        self._actors = {address: actor for address, actor in self._actors.items() if actor.is_current()}
        self._doubt_props()

    def update(self, seed: int | None = None) -> Steps[Staged]:
        """`staged` changes in the last step alone. Simulated frames that no change can affect are kept."""
        for hit in enabled_hits(self.scene):
            check_not_orphaned(hit, self.scene)
        actors = yield from self._read_actors()
        frames = max((actor.frames for actor in actors), key=len)
        world = shared_world(
            [actor.clip.armature.name for actor in actors], [actor.reading for actor in actors], frames
        )
        if world != self._world:
            self._world = world
            self._doubt_props()
        colliders = yield from self._read_colliders(world)
        if self.staged is None:
            yield Status("Simulating", 1.0, long=True)

        scene = self.scene
        armatures = [actor.clip.armature for actor in actors]
        baked = frozenset().union(*(actor.baked_hits for actor in actors))
        hits = [hit for hit in enabled_hits(scene) if hit.id not in baked]
        pushes = [hit for hit in hits if hit.kind == PUSH and hit.character in armatures]
        projectiles = [hit for hit in hits if hit.kind == PROJECTILE]
        wanted = drop.Scene(
            [
                character_of(obj, actor.reading.motion, self._target(obj, world))
                for obj, actor in zip(armatures, actors, strict=True)
            ],
            [push_of(hit, armatures.index(hit.character), world) for hit in pushes],
            [projectile_of(hit, world) for hit in projectiles],
            colliders,
            scene.surefoot.floor_height * world.metres_per_unit,
            scene.surefoot.seed if seed is None else seed,
        )
        ids = ([hit.id for hit in some] for some in (pushes, projectiles))
        self.staged = Staged(wanted, self._reactor_for(wanted), world, actors, *ids)
        return self.staged

    def _reactor_for(self, wanted: drop.Scene) -> "Reactor":
        if self.staged is None:
            from ..core.drop.reactor import Reactor  # not before, since it would slow Blender's start

            return Reactor(wanted)
        if wanted != self.staged.reactor.scene:
            self.staged.reactor.update(wanted)
        return self.staged.reactor

    def _doubt_props(self) -> None:
        self._trusted_colliders.clear()
        self._targets.clear()

    def _read_actors(self) -> Steps[list[Actor]]:
        clips = [self._clip(armature) for armature in characters_of(self.scene)]
        if not clips:
            raise SurefootError("No character reacts yet. Select one, and add a push or a projectile.")
        start = min(clip.setup.frames.start for clip in clips)
        for clip in clips:
            known = self._actors.get(clip.address)
            if not (known and known.clip is clip and known.frames.start == start):
                self._actors[clip.address] = yield from read_actor(clip, start)
        return [self._actors[clip.address] for clip in clips]

    def _clip(self, armature: Object) -> Clip:
        scene, known = self.scene, self._actors.get(armature.as_pointer())
        if known and (known.clip.setup.fps, known.clip.setup.unit) == (frame_rate(scene), scene_unit(scene)):
            return known.clip
        check_keyable(armature, Rig.of(armature))
        return Clip(armature, scene, source_for=PUSHED)

    def _read_colliders(self, world: World) -> Steps[list[drop.Collider]]:
        names = {obj.as_pointer(): obj.name for obj in colliders_of(self.scene)}
        for address, name in names.items():
            if address not in self._trusted_colliders:
                yield READING_COLLIDERS
                collider = yield from read_collider(object_at(address, name), self.scene, world)
                # The reactor tells colliders apart by identity, and would start again for an equal one.
                if not (address in self._colliders and is_same_collider(self._colliders[address], collider)):
                    self._colliders[address] = collider
                self._trusted_colliders.add(address)
        return [self._colliders[address] for address in names]

    def _target(self, armature: Object, world: World) -> tuple[float, ...] | None:
        target = armature.surefoot.target
        if not is_in(self.scene, target):
            return None
        if target.as_pointer() not in self._targets:
            self._targets[target.as_pointer()] = read_target(target, self.scene, world)
        return self._targets[target.as_pointer()]
