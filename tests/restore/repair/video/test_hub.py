"""The hub's real client, against a local server."""

import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest

from surefoot.core.errors import CancelledError, SurefootError
from surefoot.restore.repair.video import hub

HALF = bytes(12 * 2**20)


@pytest.fixture
def send_rest(tmp_path, monkeypatch):
    """The hub sends half of any file of `some/model`, and the rest once this event is set."""
    event = threading.Event()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if "some/model" in self.path else 404)
            for header in (("X-Repo-Commit", "a" * 40), ("ETag", '"b"'), ("Content-Length", 2 * len(HALF))):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(HALF)
            event.wait(120)
            self.wfile.write(HALF)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        download = partial(
            huggingface_hub.hf_hub_download, endpoint=f"http://127.0.0.1:{server.server_port}", token=False
        )
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", partial(download, cache_dir=tmp_path))
        monkeypatch.setattr(
            huggingface_hub,
            "try_to_load_from_cache",
            partial(huggingface_hub.try_to_load_from_cache, cache_dir=tmp_path),
        )
        yield event
        event.set()
        server.shutdown()


def test_a_download_needs_permission_shows_progress_and_happens_once(send_rest):
    with pytest.raises(SurefootError, match="downloads are off"):
        hub.fetch_hub_file("some/model", "weights", False, print)
    partly = []

    def watch(done):
        if 0 < done < 1:
            partly.append(done)
            send_rest.set()

    path = hub.fetch_hub_file("some/model", "weights", True, watch)
    assert partly and path.stat().st_size == 2 * len(HALF)
    assert hub.fetch_hub_file("some/model", "weights", False, print) == path


def test_a_stalled_download_can_be_cancelled(send_rest):
    def cancel(done):
        if done:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        hub.fetch_hub_file("some/model", "weights", True, cancel)


def test_a_failed_download_is_one_line(send_rest):
    with pytest.raises(SurefootError, match="Cannot download the model no/such") as caught:
        hub.fetch_hub_file("no/such", "weights", True, print)
    assert "\n" not in str(caught.value)
