"""Reads and validates a new job's query and body, as `Order.query` and `Order.body` write them."""

import io
from itertools import count, takewhile
from pathlib import Path
from typing import IO, Any, get_args, get_type_hints

from pydantic import BaseModel, Field, create_model

from ..core.errors import SurefootError
from ..core.flaws import check_flaws
from ..core.formats import clip
from ..core.formats.containers.archive import Archive, refuse_damage
from ..core.motion.limits import check_limits
from ..core.option_checks import check_overrides
from ..core.options import Options, OptionSpec, list_specs
from ..core.protocol import Order, Person, Task, read_people_archives, unpack_restorations
from ..core.report import Restoration
from ..core.scene.colliders import Collider
from ..core.scene.contacts import Contact
from ..core.scene.limits import MOST_CHARACTERS, MOST_COLLIDERS, check_triangle_count
from ..validation import parse_json
from .sizes import check_unpacked_size

_OPTION_TYPES = get_type_hints(Options, localns={kind.__name__: kind for kind in (Collider, Contact, Restoration)})


class _StrictModel(BaseModel, extra="forbid", allow_inf_nan=False):
    pass


def _make_field(spec: OptionSpec) -> tuple[Any, Any]:
    constraints: dict[str, Any] = {}
    if spec.limits:
        constraints["gt" if spec.refuse_zero else "ge"], constraints["le"] = spec.limits
    if _is_list(_OPTION_TYPES[spec.name]):
        constraints["fail_fast"] = True  # an error for each of a million items would fill the memory
    return _OPTION_TYPES[spec.name], Field(spec.default, **constraints)


def _is_list(kind: Any) -> bool:
    """Whether it is `tuple[X, ...]`, or a union with one."""
    return any(part is Ellipsis or _is_list(part) for part in get_args(kind))


def _make_fields(per_person: bool) -> dict[str, Any]:
    return {spec.name: _make_field(spec) for spec in list_specs(per_person=per_person, json_only=True)}


JobQuery: Any = create_model(
    "JobQuery", __base__=_StrictModel, task=(Task, "restore"), **_make_fields(per_person=False)
)
"""The schema of a job's query."""
PersonOptions = create_model(
    "PersonOptions", __base__=_StrictModel, needs_video=(bool, False), **_make_fields(per_person=True)
)
"""The schema of the JSON in a person's `choices` array. The restore checks that the values suit the clip."""


def read_order(query: JobQuery, body: IO[bytes], sam_checkpoint: Path | None = None) -> Order:
    """`sam_checkpoint` is the engine's own setting."""
    check_unpacked_size(body)
    archives = read_people_archives(body)
    if len(archives) > (most := MOST_CHARACTERS if query.task == "restore" else 1):
        raise SurefootError(f"The job holds {len(archives)} people. Send at most {most}.")
    shared = {name: value for name, value in query if name != "task"}
    shared |= {"colliders": _read_colliders(archives[0]), "sam_checkpoint": sam_checkpoint}
    return Order([_read_person(archive, shared) for archive in archives], query.task)


def _read_person(archive: Archive, shared_options: dict[str, Any]) -> Person:
    motion = clip.from_arrays(archive)
    check_limits(motion)
    content = archive["choices"].tobytes() if "choices" in archive else b"{}"
    own_options = dict(parse_json(PersonOptions, content, "Mend the job's 'choices'."))
    needs_video = own_options.pop("needs_video")
    check_flaws(own_options["flaws"] or (), len(motion))
    check_overrides(own_options["overrides"], len(motion))
    with refuse_damage("a job with an earlier result"):
        earlier = unpack_restorations(archive["earlier"].tobytes())[0] if "earlier" in archive else None
    return Person(motion, Options(**shared_options, **own_options, earlier=earlier), needs_video)


def _read_colliders(archive: Archive) -> tuple[Collider, ...]:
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
