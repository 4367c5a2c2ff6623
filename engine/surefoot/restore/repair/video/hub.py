"""Pretrained weights from the Hugging Face hub, fetched once."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any

from ....core.errors import CancelledError, SurefootError

_POLL_SECONDS = 0.1


def fetch_hub_file(model: str, name: str, download: bool, progress: Callable[[float], None]) -> Path:
    """A file of `model`, from the hub's cache if it is there. `progress` is called only during a download."""
    try:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.utils import tqdm as HubProgressBar
    except ImportError as failure:
        raise SurefootError(f"The hub's client does not load ({failure}). Install the video extra again.") from failure
    if isinstance(cached := try_to_load_from_cache(model, name), str):
        return Path(cached)
    if not download:
        raise SurefootError(
            f"Reading the video needs the model {model}, and downloads are off. Allow online access, or choose a "
            "checkpoint."
        )
    share, abandoned = 0.0, threading.Event()
    outcome: Future[str] = Future()

    class DownloadMonitor(HubProgressBar):
        """The hub reports progress only to a bar. This one draws nothing, and stops a download that was abandoned."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{**options, "disable": True})

        def update(self, n: float | None = 1) -> None:
            nonlocal share
            if abandoned.is_set():
                raise CancelledError("Cancelled.")
            self.n += n or 0
            if self.total:  # a Xet download has two bars, for the bytes received and the bytes written
                share = max(share, min(self.n / self.total, 1.0))

    def fetch() -> None:
        try:
            outcome.set_result(hf_hub_download(model, name, tqdm_class=DownloadMonitor))
        except Exception as error:  # the hub's client raises its own types, its HTTP library's and OSError
            outcome.set_exception(error)

    # On a thread, so that the job can be cancelled while a connection stalls.
    threading.Thread(target=fetch, daemon=True).start()
    try:
        while not wait([outcome], _POLL_SECONDS).done:
            progress(share)
    finally:
        abandoned.set()
    if error := outcome.exception():
        cause = error.strerror if isinstance(error, OSError) and error.strerror else "the hub did not serve it"
        raise SurefootError(
            f"Cannot download the model {model} ({cause}). Check the connection, or choose a checkpoint."
        ) from error
    return Path(outcome.result())
