"""Limits what a job's body unpacks to, nested files included, before any array is read."""

import io
import re
from collections.abc import Iterator
from typing import IO

from ..core.errors import SurefootError
from ..core.formats.containers.archive import CUT_THE_CLIP, Archive, ByteBudget, refuse_damage

MOST_PART_BYTES = 2**28
"""The most for one nested file: a further person, an earlier result or a collider."""
MOST_JSON_BYTES = {"choices": 2**22, "report": 2**25}
"""Parsed JSON takes up to thirty times the memory of its text. The longest clip's report is under 20 MB."""
MOST_ARRAYS = 5000
"""Sixteen people with earlier results, and the most colliders allowed, need under 2,000."""
_NESTED = re.compile(r"(person\d+|collider\d+|earlier)\.npy")


def check_unpacked_size(file: IO[bytes]) -> None:
    allowance = ByteBudget()
    with refuse_damage():
        for count, size in enumerate(_list_member_sizes(Archive(file)), start=1):
            allowance.spend(size)
            if count > MOST_ARRAYS:
                raise SurefootError(f"The job holds over {MOST_ARRAYS} arrays. Send only those that it needs.")


def _list_member_sizes(archive: Archive) -> Iterator[int]:
    """The sizes that the zips declare; no more is ever read. A nested file is opened only after its size is yielded."""
    for member in archive.members:
        size, nested, name = archive.size(member), _NESTED.fullmatch(member), member.removesuffix(".npy")
        most = MOST_PART_BYTES if nested else MOST_JSON_BYTES.get(name, size)
        if size > most:
            raise SurefootError(f"The job's '{name}' unpacks to over {most >> 20} MB. {CUT_THE_CLIP}")
        yield size
    for member in filter(_NESTED.fullmatch, archive.members):
        yield from _list_member_sizes(Archive(io.BytesIO(archive[member.removesuffix(".npy")].tobytes())))
