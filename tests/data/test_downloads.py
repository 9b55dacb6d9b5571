import hashlib
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import pytest

from llmsub import UserError
from llmsub.cli import data as data_command
from llmsub.data import corpus_file, downloads

CONTENT = b"It is vast .\tvast\t2\t1:big\n"
NAME = "benchls/BenchLS.txt"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/altered": CONTENT.upper(), "/cut": CONTENT[:5]}.get(self.path, CONTENT))


@pytest.fixture(scope="module")
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


@pytest.fixture
def no_server():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{not_listening.getsockname()[1]}"


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Say where the file comes from; gives the path that it belongs at."""
    monkeypatch.setenv("LLMSUB_DATA", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def publish_at(url):
        download = downloads.Download(hashlib.sha256(CONTENT).hexdigest(), url)
        for module in (downloads, data_command):
            monkeypatch.setattr(module, "downloads", lambda: {NAME: download})
        return tmp_path / NAME

    return publish_at


def test_a_file_is_downloaded_once_and_then_needs_no_network(publish, server, no_server):
    path = publish(server)
    assert corpus_file(NAME).read_bytes() == CONTENT
    publish(no_server)
    assert corpus_file(NAME) == path


@pytest.mark.parametrize(
    ("address", "message"),
    [("altered", "wrong checksum"), ("cut", "could not download"), ("gone", "could not download")],
)
def test_a_bad_download_leaves_nothing_behind(publish, server, address, message):
    path = publish(f"{server}/{address}")
    with pytest.raises(UserError, match=message):
        corpus_file(NAME)
    assert not list(path.parent.iterdir())


def test_without_a_network_the_message_says_what_to_put_where(publish, no_server):
    path = publish(no_server)
    with pytest.raises(UserError) as failure:
        corpus_file(NAME)
    assert f"put {no_server} at {path}" in str(failure.value)


def test_an_altered_file_is_named_and_kept(publish, server):
    path = publish(server)
    corpus_file(NAME).write_text("my edits")
    with pytest.raises(UserError, match=r"BenchLS\.txt differs from the published file"):
        corpus_file(NAME)
    assert path.read_text() == "my edits"


def test_the_fetch_command_prints_where_the_file_is(publish, server, command):
    path = publish(server)
    assert command("llmsub", "data", "fetch", "benchls")[:2] == (0, f"{path}\n")


@pytest.mark.parametrize(("succeeds", "status"), [(True, 0), (False, 2)])
def test_wordnet_comes_through_nltk(monkeypatch, command, succeeds, status):
    nltk = Mock(
        **{"corpus.wordnet.ensure_loaded.side_effect": LookupError, "download.return_value": succeeds}
    )
    monkeypatch.setitem(sys.modules, "nltk", nltk)
    assert command("llmsub", "data", "fetch", "wordnet")[0] == status
    nltk.download.assert_called_once_with("wordnet", quiet=True)
