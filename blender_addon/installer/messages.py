"""What Blender and the worker tell each other: an order as its argument, and announcements in its log."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from .folder import Origin

Task = Literal["install", "repair", "remove"]

ANNOUNCEMENT, REFUSAL = "Surefoot step: ", "Surefoot refuses: "
PREPARING, PYTORCH, LIBRARIES, COMPILING = "Preparing", "Finding PyTorch", "Finding libraries", "Compiling"
TIDYING = "Deleting files"


@dataclass(frozen=True)
class Order:
    """`wheel` is the engine's, and `pip` a zip that holds that package."""

    task: Task
    origin: Origin
    wheel: str
    pip: str
    online: bool = True
    torch_from_pypi: bool = False

    def to_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "Order":
        fields = json.loads(text)
        return cls(**fields | {"origin": Origin(**fields["origin"])})


@dataclass(frozen=True)
class Announcement:
    """`megabytes` is about what the whole install downloads."""

    stage: str
    slot: str = ""
    megabytes: int = 0

    def to_line(self) -> str:
        return ANNOUNCEMENT + json.dumps(asdict(self))

    @classmethod
    def from_line(cls, line: str) -> "Announcement":
        return cls(**json.loads(line.removeprefix(ANNOUNCEMENT)))
