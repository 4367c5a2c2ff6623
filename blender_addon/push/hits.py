"""Finds the hits and the reacting characters of a scene. A hit is a push or a projectile."""

from typing import Final

from bpy.types import Object, PropertyGroup, Scene

PUSH: Final = "PUSH"
PROJECTILE: Final = "PROJECTILE"


def is_in_scene(scene: Scene, obj: Object | None) -> bool:
    """False for a deleted object too: one that a property still points at goes on existing, in no scene."""
    return obj is not None and scene in obj.users_scene


def list_enabled_hits(scene: Scene) -> list[PropertyGroup]:
    return [hit for hit in scene.surefoot.hits if hit.enabled]


def get_active_hit(scene: Scene) -> PropertyGroup | None:
    settings = scene.surefoot
    return settings.hits[settings.active_hit] if 0 <= settings.active_hit < len(settings.hits) else None


def find_hit(scene: Scene, hit_id: str) -> PropertyGroup | None:
    return next((hit for hit in scene.surefoot.hits if hit.id == hit_id), None)


def list_characters(scene: Scene) -> list[Object]:
    pushed = [hit.character for hit in list_enabled_hits(scene) if hit.kind == PUSH]
    return [obj for obj in scene.objects if obj.type == "ARMATURE" and (obj.surefoot.reacts or obj in pushed)]
