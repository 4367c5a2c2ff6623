"""What the add-on and the engine say to each other. Arrays travel as npz and the rest as JSON, never as pickles."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from .errors import SurefootError
from .flaws import Flaw
from .formats import clip
from .formats.archive import Archive, npz_bytes
from .motion.motion import Motion
from .options import Options
from .report import Report, Restoration

HOST = "127.0.0.1"
TOKEN_VARIABLE = "SUREFOOT_TOKEN"
"""The token goes through the environment, because other users can read a process's arguments."""
LISTENING = f"Surefoot engine listening on http://{HOST}:"
"""The engine prints this and its port once it takes connections."""
MOST_VIDEO_BYTES = 2**33
VIDEO_TOO_LARGE = f"The video is over {MOST_VIDEO_BYTES >> 30} GB. Export it at a lower resolution."

Task = Literal["restore", "find"]
"""The second only looks for the flawed spans."""


@dataclass(frozen=True)
class JobStatus:
    state: Literal["working", "done", "failed"]
    stage: str
    done: float
    error: str | None = None


@dataclass(frozen=True)
class Order:
    """With `needs_video`, a video that cannot be used fails the job. Without, the job goes on and notes it."""

    motion: Motion
    options: Options = field(default_factory=Options)
    task: Task = "restore"
    needs_video: bool = False

    def query(self) -> dict[str, Any]:
        """What differs from the defaults. The flaws are too many for an address, and the engine takes no path."""
        usual = vars(Options())
        chosen = {key: value for key, value in vars(self.options).items() if key not in _NOT_IN_QUERY}
        changed = {key: value for key, value in chosen.items() if value != usual[key]}
        return {"task": self.task, "needs_video": self.needs_video, **changed}


_NOT_IN_QUERY = ("flaws", "sam_checkpoint", "policy")


def pack_motion(motion: Motion, flaws: tuple[Flaw, ...] | None = None) -> bytes:
    listed = {} if flaws is None else {"flaws": _as_array([asdict(flaw) for flaw in flaws])}
    return npz_bytes({**clip.to_arrays(motion), **listed})


def unpack_motion(content: bytes) -> tuple[Motion, tuple[Flaw, ...] | None]:
    archive = Archive(io.BytesIO(content))
    motion = clip.from_arrays(archive)
    return motion, _checked_flaws(archive["flaws"], len(motion)) if "flaws" in archive else None


def pack_restoration(restoration: Restoration) -> bytes:
    return npz_bytes({**clip.to_arrays(restoration.motion), "report": _as_array(restoration.report.to_dict())})


def unpack_restoration(content: bytes) -> Restoration:
    archive = Archive(io.BytesIO(content))
    return Restoration(clip.from_arrays(archive), Report.from_dict(json.loads(archive["report"].tobytes())))


def pack_findings(flaws: Sequence[Flaw], notes: Sequence[str]) -> bytes:
    return json.dumps({"flaws": [asdict(flaw) for flaw in flaws], "notes": notes}).encode()


def unpack_findings(content: bytes) -> tuple[list[Flaw], list[str]]:
    findings = json.loads(content)
    return [Flaw(**flaw) for flaw in findings["flaws"]], findings["notes"]


def _as_array(data: object) -> np.ndarray:
    return np.frombuffer(json.dumps(data).encode(), np.uint8)


def _checked_flaws(array: np.ndarray, frames: int) -> tuple[Flaw, ...]:
    try:
        flaws = tuple(Flaw(**flaw) for flaw in json.loads(array.tobytes()))
    except (ValueError, TypeError, RecursionError) as error:
        raise SurefootError("Its 'flaws' is not a JSON list of spans with 'first' and 'last'.") from error
    for flaw in flaws:
        typed = [type(value) for value in vars(flaw).values()] == [int, int, str, int]
        if not (typed and 0 <= flaw.first <= flaw.last < frames and flaw.take >= 0):
            raise SurefootError(f"A flawed span is malformed, or not within frames 0 to {frames - 1}.")
    return flaws
