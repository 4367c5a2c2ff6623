"""A cache of SAM's masks in the user's cache folder. Its errors are ignored, since SAM can make any mask again."""

import hashlib
import zlib
from contextlib import suppress

import numpy as np
from platformdirs import user_cache_path

from ....core.errors import SurefootError
from ....core.files import write_atomically
from .crops import SamCrop

MAX_MASKS = 20_000
"""About 1 kB each. The least recently used are deleted first."""


class MaskCache:
    """The key is a hash of the model, the crop and the prompt, so moving or renaming a video loses no masks."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._folder = user_cache_path("surefoot", appauthor=False) / "masks"

    def get(self, crop: SamCrop) -> np.ndarray | None:
        path = self._folder / self._compute_key(crop)
        try:
            mask = np.frombuffer(zlib.decompress(path.read_bytes()), bool).reshape(crop.picture.shape[:2])
            path.touch()
        except (OSError, ValueError, zlib.error):
            return None
        return mask.copy()

    def put(self, crop: SamCrop, mask: np.ndarray) -> None:
        with suppress(SurefootError):
            write_atomically(self._folder / self._compute_key(crop), zlib.compress(mask.tobytes()))

    def trim(self, limit: int = MAX_MASKS) -> None:
        with suppress(OSError):
            for path in sorted(self._folder.glob("*.mask"), key=lambda path: -path.stat().st_mtime_ns)[limit:]:
                path.unlink()

    def _compute_key(self, crop: SamCrop) -> str:
        digest = hashlib.sha256(self._model.encode(errors="replace"))
        for values in (crop.picture, crop.prompt.box.astype(int), crop.prompt.points.astype(int)):
            digest.update(values.tobytes())
        return f"{digest.hexdigest()}.mask"
