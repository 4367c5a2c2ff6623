"""The optional libraries. pyproject.toml names the same extras."""

from importlib.util import find_spec

from ..core.errors import SurefootError

_MODULES = {
    "video": ("av", "huggingface_hub", "safetensors", "segment_anything", "torch", "torchvision"),
    "ppo": ("torch",),
    "training": ("torch",),
}


def has_extra(name: str) -> bool:
    """It imports nothing, since that takes seconds."""
    return all(map(find_spec, _MODULES[name]))


def list_extras() -> list[str]:
    return list(filter(has_extra, _MODULES))


def require_extra(name: str, task: str) -> None:
    if not has_extra(name):
        raise SurefootError(
            f"{task} needs the {name} extra. In Blender, click Install Engine in Surefoot's preferences. Elsewhere, "
            f'run pip install ".[{name}]" in the checkout.'
        )
