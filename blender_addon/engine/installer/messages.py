"""What Blender and the worker exchange: a request as the worker's argument, and its steps as lines in its log."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from .folder import InstallOrigin

InstallTask = Literal["install", "repair", "remove"]

STEP_PREFIX, ERROR_PREFIX = "Surefoot step: ", "Surefoot refuses: "
PREPARING, PYTORCH, LIBRARIES = "Preparing", "Finding PyTorch", "Finding libraries"
UNPACKING, CHECKING, TIDYING = "Unpacking", "Checking", "Deleting files"


@dataclass(frozen=True)
class InstallRequest:
    """What the worker is to do.

    carried: the folder of constraints.txt and pip.zip.
    requirements: as pip takes them.
    paths: the folders of the engine with its libraries, and of Blender's numpy.
    """

    task: InstallTask
    origin: InstallOrigin
    folder: str
    interpreter: str
    carried: str
    requirements: list[str]
    paths: list[str]
    torch_from_pypi: bool = False

    def to_text(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_text(cls, text: str) -> "InstallRequest":
        fields = json.loads(text)
        return cls(**fields | {"origin": InstallOrigin(**fields["origin"])})


@dataclass(frozen=True)
class InstallStep:
    """`megabytes` is the rough size of the whole install's downloads."""

    stage: str
    megabytes: int = 0

    def to_line(self) -> str:
        return STEP_PREFIX + json.dumps(asdict(self))

    @classmethod
    def from_line(cls, line: str) -> "InstallStep":
        return cls(**json.loads(line.removeprefix(STEP_PREFIX)))
