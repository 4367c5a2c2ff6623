"""Helpers that start a real `surefoot serve`, talk plain HTTP to it, and put an unreliable link in between."""

import http.client
import json
import os
import select
import socket
import subprocess
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress

from surefoot.core.protocol import HOST, LISTENING, TOKEN_VARIABLE

PATIENCE_SECONDS = 120
SERVE = [sys.executable, "-m", "surefoot", "serve"]


def wait_for(ask):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (answer := ask()):
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.01)
    return answer


class Served:
    def __init__(self, process, token, folder):
        self.process, self.token, self.folder = process, token, folder
        self.port = int(process.stdout.readline().removeprefix(LISTENING))

    def ask(self, method, target, body=None, **headers):
        return self.exchange(method, target, body, **headers)[:2]

    def exchange(self, method, target, body=None, **headers):
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request(method, target, body, {"Authorization": f"Bearer {self.token}", **headers})
            response = connection.getresponse()
            return response.status, response.read(), response.headers

    def json(self, target):
        return json.loads(self.ask("GET", target)[1])

    def begin_upload(self, target, length):
        """The connection, once the engine is waiting for the body."""
        connection = socket.create_connection((HOST, self.port), PATIENCE_SECONDS)
        headers = f"Host: localhost\r\nAuthorization: Bearer {self.token}\r\nExpect: 100-continue"
        connection.sendall(f"PUT {target} HTTP/1.1\r\n{headers}\r\nContent-Length: {length}\r\n\r\n".encode())
        assert connection.recv(4096).startswith(b"HTTP/1.1 100")
        return connection

    def files(self):
        return list(self.folder.glob("surefoot-engine-*/*/*"))


@contextmanager
def serving(folder, *arguments, command=SERVE, stderr=None):
    """With its temporary files in `folder`."""
    token = "a-token-for-tests"
    environment = os.environ | {TOKEN_VARIABLE: token, "TMPDIR": str(folder)}
    line = [*command, "--port=0", "--until-stdin-closes", *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
    with subprocess.Popen(line, **pipes, text=True, env=environment) as process:
        yield Served(process, token, folder)


class Link:
    """Forwards a port, as a tunnel does. Its `state` is "up", "down" (it hangs up) or "silent" (it drops all data)."""

    def __init__(self, port):
        self.state, self._far_port = "up", port
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._pass_on, args=[self._listener.accept()[0]], daemon=True).start()

    def _pass_on(self, near):
        with suppress(OSError), near, socket.create_connection((HOST, self._far_port)) as far:
            while True:
                source = select.select([near, far], [], [])[0][0]
                if not (chunk := source.recv(2**16)) or self.state == "down":
                    return
                if self.state == "up":
                    (far if source is near else near).sendall(chunk)
