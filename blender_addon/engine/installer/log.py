"""Reads the progress, and the cause of a failure, from the worker's log. Most of that log is pip's output."""

import re

from ...core.system import explain_load_failure
from ...steps import StepStatus
from .messages import CHECKING, ERROR_PREFIX, PREPARING, PYTORCH, STEP_PREFIX, TIDYING, UNPACKING, InstallStep

_DOWNLOAD_SHARE = 0.55
_DONE_AT = {UNPACKING: _DOWNLOAD_SHARE, CHECKING: 0.85}
"""Shares of the progress bar."""
_NO_CONNECTION = "Retrying|connection-failed|connection-timeout|incomplete-download|HTTP error"
_CAUSES = {
    "No space left|Errno 28|WinError 112|quota exceeded": "The disk is full. Make room, or choose an Engine Folder.",
    "Long Path|WinError 206": "The path is too long for Windows. Choose a short Engine Folder, such as C:\\Tools.",
    "Errno (13|30)|WinError 5]": "The engine's folder cannot be written to. Choose another Engine Folder.",
    "CERTIFICATE_VERIFY_FAILED|ssl-verification-failed": (
        "The download's certificate is not trusted. Behind a company's proxy, name its certificate in PIP_CERT."
    ),
    "ProxyError|proxy-connection-failed": "The proxy does not let the download through. Check the system's proxy.",
}


class InstallLog:
    def __init__(self) -> None:
        self._step = InstallStep(PREPARING)
        self._stage, self._done = PREPARING, 0.0
        self._earlier_bytes = self._bytes = 0
        self._lines: list[str] = []
        """The unrecognised lines since the step began."""

    def add(self, line: str) -> None:
        line = line.strip()
        if line.startswith(STEP_PREFIX):
            step = InstallStep.from_line(line)
            self._stage = step.stage
            if step.stage != TIDYING:  # that also follows a failure, whose lines are still needed
                self._step, self._lines = step, []
        elif found := re.fullmatch(r"Progress (\d+) of \d+", line):
            self._bytes = int(found[1])
        elif found := re.match(r"Downloading (?:\S*/)?([\w.]+)-\S*\.whl ", line):
            self._stage, self._earlier_bytes, self._bytes = f"Getting {found[1]}", self._earlier_bytes + self._bytes, 0
        elif line:
            self._lines.append(line)

    def get_status(self) -> StepStatus:
        downloaded = (self._earlier_bytes + self._bytes) / (self._step.megabytes * 1e6) if self._step.megabytes else 0
        self._done = max(self._done, _DOWNLOAD_SHARE * min(downloaded, 1), _DONE_AT.get(self._stage, 0))
        return StepStatus(self._stage, self._done, waiting=True)

    def explain_failure(self) -> str:
        """Why the install failed, in one line."""
        text = "\n".join(self._lines)
        if found := re.search(f"{ERROR_PREFIX}(.*)", text):
            return found[1]
        if advice := explain_load_failure(text):
            return advice
        if known := [cause for pattern, cause in _CAUSES.items() if re.search(pattern, text)]:
            return known[0]
        missing = re.search(r"No matching distribution found for ([\w.-]+)", text)
        is_cut_off = re.search(_NO_CONNECTION, text)
        if self._step.stage == PYTORCH and (is_cut_off or missing):  # a firewall's refusal looks like an empty index
            return "PyTorch did not come from download.pytorch.org. Check the connection, or tick PyTorch from PyPI."
        if is_cut_off:
            return "The package index cannot be reached. Check the internet connection, and try again."
        if missing:
            return f"The package index has no build of {missing[1]} for this computer. Use an engine elsewhere."
        errors = [line for line in self._lines if line.lower().startswith("error")] or self._lines[-1:]
        return f"Installing failed ({errors[0][:200] if errors else 'it was ended'}). Try again."
