"""An engine that the user has started, on this computer or at the far end of an SSH tunnel."""

import re

from ..core.errors import SurefootError
from ..core.protocol import HOST_NAMES, is_token


class RemoteEngine:
    first_stage = "Reaching the engine"
    patience_seconds = retry_seconds = 20.0

    def __init__(self, address: str, token: str) -> None:
        self._port, self.token = parse_port(address), token
        if not is_token(token):
            raise SurefootError(
                "The engine's token is missing or mistyped. In Surefoot's preferences, paste it from the file that "
                "`surefoot serve` names."
            )

    def port(self) -> int:
        return self._port

    def check(self) -> None:
        """Does nothing: only a request can show that a remote engine has ended."""

    def give_up(self, cause: str) -> str:
        return (
            f"No engine answers at localhost:{self._port} ({cause}). Check that `surefoot serve` and the SSH tunnel "
            "are running, and restore again."
        )


def parse_port(address: str) -> int:
    """The port of a local address. Another computer's address is refused, because the connection is not encrypted.

    The messages never repeat `address`, since the user may have pasted the token there.
    """
    found = re.fullmatch(r"(?:(?:http://)?([^/]+?):)?([0-9]{1,5})/?", address.strip().lower())
    if not found or not 0 < int(found[2]) < 2**16:
        raise SurefootError("The engine's address is not understood. In the preferences, write it as localhost:8750.")
    if found[1] not in (None, *HOST_NAMES):
        raise SurefootError(
            "The token and your clips would reach that computer unencrypted. Open a tunnel with "
            f"`ssh -N -L {found[2]}:127.0.0.1:{found[2]} COMPUTER`, and set the address to localhost:{found[2]}."
        )
    return int(found[2])
