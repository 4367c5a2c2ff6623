"""Keeps a remote engine's token in a private file. Blender saves preferences in a .blend, which people share."""

from pathlib import Path

import bpy

from ..core.protocol import read_token, write_token


def load_token(preferences: object = None) -> str:
    return read_token(_get_token_path())


def store_token(preferences: object, token: str) -> None:
    if token.strip():
        write_token(_get_token_path(), token.strip())
    else:
        _get_token_path().unlink(missing_ok=True)


def _get_token_path() -> Path:
    return Path(bpy.utils.user_resource("CONFIG"), "surefoot_token")
