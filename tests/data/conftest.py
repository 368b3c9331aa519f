import dataclasses
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from data_download import SOURCES, transfer


@pytest.fixture(autouse=True)
def data_home(tmp_path, monkeypatch):
    """An empty home folder, and a catalogue with no real address in it."""
    monkeypatch.setenv("SPECTROLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(transfer, "PAUSE_SECONDS", 0)
    for name, source in SOURCES.items():
        monkeypatch.setitem(SOURCES, name, dataclasses.replace(source, files=dict.fromkeys(source.files, ())))
    return tmp_path / "home"


@pytest.fixture
def amend(monkeypatch):
    """Change fields of a catalogue entry for one test."""

    def change(name, **fields):
        monkeypatch.setitem(SOURCES, name, dataclasses.replace(SOURCES[name], **fields))

    return change


@pytest.fixture
def pack(tmp_path):
    """Write files (names, or a mapping of names to bytes) as a folder, a .zip or a .tar.gz."""

    def write(name, files):
        files = files if isinstance(files, dict) else {file: f"RIFF {file}".encode() for file in files}
        path = tmp_path / name
        if name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for file, content in files.items():
                    archive.writestr(file, content)
        elif name.endswith(".tar.gz"):
            with tarfile.open(path, "w:gz") as archive:
                for file, content in files.items():
                    member = tarfile.TarInfo(file)
                    member.size = len(content)
                    archive.addfile(member, io.BytesIO(content))
        else:
            for file, content in files.items():
                (path / file).parent.mkdir(parents=True, exist_ok=True)
                (path / file).write_bytes(content)
        return path

    return write


@pytest.fixture
def lists():
    """Invented lists in the format of GTZAN's."""
    return {
        "index.txt": "## “Notes”\npop.00000.wav ::: Zoë ::: One\npop.00001.wav ::: ::: \n\n".encode(),
        "train_filtered.txt": b"pop/pop.00000.wav\r\n",
        "valid_filtered.txt": b"jazz/jazz.00000.wav\r\n",
        "test_filtered.txt": b"jazz/jazz.00001.wav\r\n",
    }


class Handler(BaseHTTPRequestHandler):
    """Gives a path's replies in turn, repeating the last: bytes, a status code, "cut" or "stall"."""

    def do_GET(self):
        self.server.seen.append((self.path, self.headers["User-Agent"]))
        replies = self.server.replies[self.path]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if isinstance(reply, int):
            self.send_error(reply)
            return
        body = reply if isinstance(reply, bytes) else b"PK"
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) if body is reply else 1000))
        self.end_headers()
        self.wfile.write(body)
        if reply == "stall":
            self.server.stalled.set()
            self.server.closing.wait(30)

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.seen = {}, []
        self.stalled, self.closing = threading.Event(), threading.Event()

    def offer(self, *replies):
        path = f"/file{len(self.replies)}"
        self.replies[path] = list(replies)
        return f"http://127.0.0.1:{self.server_port}{path}"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
