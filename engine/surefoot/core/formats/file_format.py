"""The interface that every format implements: a `Format`, whose functions are given a `CaptureFile`."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ..errors import SurefootError
from ..motion.motion import Motion
from .body_model import BodyModel
from .captures import RawCapture
from .containers.archive import CUT_THE_CLIP, ZIP_START, Archive, arrays_to_npz, open_file
from .containers.pickle_files import NPY_START, PICKLE_STARTS, is_other_gzip, read_pickle
from .containers.text_files import MOST_TEXT_BYTES, read_limited

_HEAD_BYTES = 1024


@dataclass(frozen=True)
class CaptureFile:
    """An open file whose container is known, but not yet its format.

    container: "zip" covers npz and torch files, "pickle" joblib dumps and npy files of objects, and "array" other
        npy files. Anything else is "plain".
    head: the file's first kilobyte.
    archive: the zip's members, which are read on demand. It is empty for other containers.
    pickled: the pickled dictionary. It is empty for other containers, and for a pickle of anything else.
    """

    path: Path
    container: Literal["zip", "pickle", "array", "plain"]
    head: bytes
    archive: Archive = field(default_factory=lambda: Archive(io.BytesIO(arrays_to_npz({}))))
    pickled: dict[Any, Any] = field(default_factory=dict)

    def read_bytes(self) -> bytes:
        """Read the whole file, up to the size limit for text."""
        return read_limited(self.path, MOST_TEXT_BYTES, CUT_THE_CLIP)


@dataclass(frozen=True)
class Format:
    """A file format. Its module defines one, as `FORMAT`, and `registry.FORMATS` lists it.

    name: as menus show it.
    suffix: in lower case, with the dot. It filters file browsers, and selects the writer.
    recognises: whether a file is in this format, judged by its content. It sees files of every container.
    read: every person in the file, as stored. The body model is the user's, if they gave one.
    write: a motion as the bytes of a file.
    write_help: a line for the user on what a written file holds.
    list_sidecars: the other files that `read` may open for a path, whether or not they exist.
    main_file: for a tool that writes a folder for each video, the name of the file in it to read.
    work_files: the files and folders beside `main_file` that look like captures, but are not.
    """

    name: str
    suffix: str
    recognises: Callable[[CaptureFile], bool]
    read: Callable[[CaptureFile, BodyModel | None], list[RawCapture]]
    write: Callable[[Motion], bytes] | None = None
    write_help: str = ""
    list_sidecars: Callable[[Path], list[Path]] | None = None
    main_file: str | None = None
    work_files: tuple[str, ...] = ()


@contextmanager
def open_capture_file(path: Path) -> Iterator[CaptureFile]:
    """Identify the container by its first bytes, and parse it once for all the formats."""
    with open_file(path) as stream:
        head = stream.read(_HEAD_BYTES)
        if not head:
            raise SurefootError("It is empty. Copy or export it again.")
        if head.startswith(PICKLE_STARTS) and not is_other_gzip(head):
            content = read_pickle(path)
            is_array = content is None and head.startswith(NPY_START)
            yield CaptureFile(
                path, "array" if is_array else "pickle", head, pickled=content if isinstance(content, dict) else {}
            )
        elif head.startswith(ZIP_START):
            yield CaptureFile(path, "zip", head, archive=Archive(stream))
        else:
            yield CaptureFile(path, "plain", head)
