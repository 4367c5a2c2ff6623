"""`python -m surefoot.warm_up` loads the extras once, and fails if they are broken. Install Engine ends with it."""

from importlib import import_module

# Importing leaves byte-code for just the parts of each library that are used: a fraction of the whole.
_USED = (
    "av",
    "huggingface_hub.file_download",
    ".restore.repair.video.segmenter",
    ".restore.tracking.policy.ppo",
)

if __name__ == "__main__":
    for name in _USED:
        import_module(name, __package__)
