"""What the add-on and the engine say to each other. Arrays travel as npz and the rest as JSON, never as pickles."""

import io
import json
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .formats import clip
from .formats.archive import Archive, npz_bytes
from .motion.motion import Motion
from .report import Report, Restoration

HOST = "127.0.0.1"
TOKEN_VARIABLE = "SUREFOOT_TOKEN"
"""The token goes through the environment, because other users can read a process's arguments."""
LISTENING = f"Surefoot engine listening on http://{HOST}:"
"""The engine prints this and its port once it takes connections."""


@dataclass(frozen=True)
class JobStatus:
    state: Literal["working", "done", "failed"]
    stage: str
    done: float
    error: str | None = None


def pack_motion(motion: Motion) -> bytes:
    return npz_bytes(clip.to_arrays(motion))


def unpack_motion(content: bytes) -> Motion:
    return clip.from_arrays(Archive(io.BytesIO(content)))


def pack_restoration(restoration: Restoration) -> bytes:
    report = np.frombuffer(json.dumps(restoration.report.to_dict()).encode(), np.uint8)
    return npz_bytes({**clip.to_arrays(restoration.motion), "report": report})


def unpack_restoration(content: bytes) -> Restoration:
    archive = Archive(io.BytesIO(content))
    return Restoration(clip.from_arrays(archive), Report.from_dict(json.loads(archive["report"].tobytes())))
