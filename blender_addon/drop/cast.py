"""Which objects and hits of a scene take part. A hit is a push or a projectile."""

from typing import Final

from bpy.types import Object, PropertyGroup, Scene

PUSH: Final = "PUSH"
PROJECTILE: Final = "PROJECTILE"


def is_in(scene: Scene, obj: Object | None) -> bool:
    """An object that something still points at outlives its deletion, in no scene."""
    return obj is not None and scene in obj.users_scene


def enabled_hits(scene: Scene) -> list[PropertyGroup]:
    return [hit for hit in scene.surefoot.hits if hit.enabled]


def active_hit(scene: Scene) -> PropertyGroup | None:
    settings = scene.surefoot
    return settings.hits[settings.active_hit] if 0 <= settings.active_hit < len(settings.hits) else None


def hit_by_id(scene: Scene, hit_id: str) -> PropertyGroup | None:
    return next((hit for hit in scene.surefoot.hits if hit.id == hit_id), None)


def characters_of(scene: Scene) -> list[Object]:
    pushed = [hit.character for hit in enabled_hits(scene) if hit.kind == PUSH]
    return [obj for obj in scene.objects if obj.type == "ARMATURE" and (obj.surefoot.reacts or obj in pushed)]


def colliders_of(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if obj.type == "MESH" and obj.surefoot.collides]
