"""Which build of PyTorch suits this computer. PyPI's has CUDA on x86_64 Linux, and none on Windows."""

import ctypes
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

_CPU_INDEX, _CUDA_INDEX = "https://download.pytorch.org/whl/cpu", "https://download.pytorch.org/whl/cu130"
_OLDEST_DRIVER, _OLDEST_CARD = 13000, (7, 5)
"""What the CUDA 13 builds run on: the driver's CUDA version, and the card's compute capability."""
_CAPABILITY_ATTRIBUTES = (75, 76)


@dataclass(frozen=True)
class TorchBuild:
    """`index` is a package index, or empty for pip's default. The sizes are rough, and for the whole install."""

    index: str = ""
    download_megabytes: int = 250
    disk_gigabytes: int = 2


def choose_build(platform: str, has_card: Callable[[], bool], from_pypi: bool) -> TorchBuild:
    """`platform` is as `sysconfig.get_platform` names it."""
    if platform == "linux-x86_64":
        return TorchBuild("", 3500, 10) if from_pypi or has_card() else TorchBuild(_CPU_INDEX)
    if platform == "win-amd64" and not from_pypi and has_card():
        return TorchBuild(_CUDA_INDEX, 2500, 8)
    return TorchBuild()


def has_cuda_card() -> bool:
    """Asks the CUDA driver's library, because a sandboxed Blender has that but no nvidia-smi."""
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    version, card, major, minor = (ctypes.c_int() for _ in range(4))
    if driver.cuInit(0) or driver.cuDeviceGet(ctypes.byref(card), 0):
        return False
    driver.cuDriverGetVersion(ctypes.byref(version))
    for value, attribute in zip((major, minor), _CAPABILITY_ATTRIBUTES, strict=True):
        driver.cuDeviceGetAttribute(ctypes.byref(value), attribute, card)
    return version.value >= _OLDEST_DRIVER and (major.value, minor.value) >= _OLDEST_CARD


def select_torch(requirements: list[str]) -> list[str]:
    """Those on torch and torchvision, which must both come from one index."""
    return [line for line in requirements if re.match(r"torch(vision)?(?![\w.-])", line)]
