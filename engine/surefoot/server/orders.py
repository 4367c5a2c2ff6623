"""Reads a new job's query and body, as `Order.query` and `Order.body` write them."""

import io
from itertools import count, takewhile
from pathlib import Path
from typing import IO, Any, Literal

from pydantic import BaseModel, Field

from ..core.errors import SurefootError
from ..core.flaws import Flaw, check_flaws
from ..core.formats import clip
from ..core.formats.containers.archive import Archive, refuse_damage
from ..core.motion.limits import check_limits
from ..core.options import Options
from ..core.protocol import PER_PERSON_OPTIONS, Order, Person, Task, read_people_archives, unpack_restorations
from ..core.scene.colliders import Collider
from ..core.scene.contacts import Contact
from ..core.scene.limits import MOST_CHARACTERS, MOST_COLLIDERS, check_triangle_count
from ..validation import parse_json
from .sizes import check_unpacked_size


class JobQuery(BaseModel, extra="forbid", allow_inf_nan=False):
    """The query."""

    task: Task = "restore"
    floor_height: float = Options.floor_height
    repair: bool = Options.repair
    physics: bool = Options.physics
    quality: Literal["fast", "best"] = Options.quality
    budget_seconds: float | None = Field(default=None, gt=0)
    download: bool = Options.download
    infer_supports: bool = Options.infer_supports


class PersonOptions(BaseModel, extra="forbid", allow_inf_nan=False):
    """A person's `choices`. Only the types are checked here; the restore checks the values."""

    needs_video: bool = False
    flaws: tuple[Flaw, ...] | None = Field(None, fail_fast=True)
    contacts: tuple[Contact, ...] | None = Field(None, fail_fast=True)
    frames: tuple[int, int] | None = None
    start: int = 0
    slide: bool = Options.slide
    in_place: bool = Options.in_place
    loop: bool = Options.loop
    locked: tuple[str, ...] = Field(Options.locked, fail_fast=True)
    closeness: float = Options.closeness


def read_order(query: JobQuery, body: IO[bytes], sam_checkpoint: Path | None = None) -> Order:
    check_unpacked_size(body)
    archives = read_people_archives(body)
    if len(archives) > (most := 1 if query.task == "find" else MOST_CHARACTERS):
        raise SurefootError(f"The job holds {len(archives)} people. Send at most {most}.")
    shared = query.model_dump(exclude={"task"})
    shared |= {"colliders": _colliders(archives[0]), "sam_checkpoint": sam_checkpoint}
    return Order([_person(archive, shared) for archive in archives], query.task)


def _person(archive: Archive, shared: dict[str, Any]) -> Person:
    motion = clip.from_arrays(archive)
    check_limits(motion)
    content = archive["choices"].tobytes() if "choices" in archive else b"{}"
    chosen = parse_json(PersonOptions, content, "Mend the job's 'choices'.")
    check_flaws(chosen.flaws or (), len(motion))
    with refuse_damage("a job with an earlier result"):
        earlier = unpack_restorations(archive["earlier"].tobytes())[0] if "earlier" in archive else None
    own = {name: getattr(chosen, name) for name in PER_PERSON_OPTIONS}
    return Person(motion, Options(**shared, **own, earlier=earlier), chosen.needs_video)


def _colliders(archive: Archive) -> tuple[Collider, ...]:
    keys = list(takewhile(archive.__contains__, (f"collider{number}" for number in count(1))))
    if len(keys) > MOST_COLLIDERS:
        raise SurefootError(f"The scene has {len(keys)} colliders. Use at most {MOST_COLLIDERS}.")
    colliders: list[Collider] = []
    for key in keys:
        with refuse_damage("a job with colliders"):
            arrays = Archive(io.BytesIO(archive[key].tobytes()))
            fields: dict[str, Any] = {name: array if array.ndim else array.item() for name, array in arrays.items()}
            colliders.append(Collider(**fields))
        check_triangle_count(sum(len(collider.triangles) for collider in colliders), "The colliders")
    return tuple(colliders)
