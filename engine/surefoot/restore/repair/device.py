"""The torch device that the video models run on, and that the networks train on."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from ...core.errors import SurefootError
from ...core.protocol import CPU_ONLY_VARIABLE
from ...core.system import explain_load_failure

T = TypeVar("T")


def choose_device() -> Any:
    """CUDA or MPS when present and allowed, else the CPU."""
    import torch

    is_allowed = os.environ.get(CPU_ONLY_VARIABLE, "") in ("", "0")
    return (is_allowed and torch.accelerator.current_accelerator(check_available=True)) or torch.device("cpu")


class ModelRunner:
    """Runs the model that `load` puts on a device. A GPU that fails is left for the CPU, with a line in `notes`.

    Only a real run shows that a card is too old for this build of torch, or that Blender has taken its memory.
    """

    def __init__(self, load: Callable[[Any], Any], notes: list[str]) -> None:
        self._load, self._notes = load, notes
        self._device: Any = None
        self._model: Any = None

    def run(self, work: Callable[[Any], T]) -> T:
        """`work` is given the model. Every failure is raised as a `SurefootError`, so a restore can go on without."""
        try:
            if self._model is None:
                self._device = self._device or choose_device()
                self._model = self._load(self._device)
            return work(self._model)
        except SurefootError:
            raise
        except Exception as error:  # torch and its drivers raise a dozen unrelated types
            cause = (str(error).strip() or type(error).__name__).splitlines()[0].split(". ")[0].rstrip(".")[:120]
            if self._device is None or self._device.type == "cpu":
                message = explain_load_failure(str(error)) or f"A video model failed ({cause}). Install them again."
                raise SurefootError(message) from error
        note = f"The GPU could not be used ({cause}), so the CPU ran the video models."
        if note not in self._notes:
            self._notes.append(note)
        self._device, self._model = type(self._device)("cpu"), None
        return self.run(work)
