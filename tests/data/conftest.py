import dataclasses
import io
import tarfile
import threading
import zipfile
import zlib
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
    """Gives a path's replies in turn, repeating the last: bytes, a status code, "cut" or "stall".

    ("half", bytes) breaks off half-way, ("whole", bytes) ignores a range, (status, text) sets Retry-After.
    """

    def do_GET(self):
        self.server.seen.append((self.path, self.headers))
        replies = self.server.replies[self.path]
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        manner, body = reply if isinstance(reply, tuple) else (reply, None)
        if isinstance(manner, int):
            self.begin(manner, {"Content-Length": 0} | ({"Retry-After": body} if body else {}))
        elif manner in ("cut", "stall"):
            self.begin(200, {"Content-Length": 1000})
            if manner == "stall":
                self.server.stalled.set()
                self.server.closing.wait(30)
        else:
            self.send_file(body or manner, manner)

    def send_file(self, body, manner):
        headers = {
            "ETag": f'"{zlib.crc32(body)}"',
            "Content-Type": "text/html" if body[:1] == b"<" else "x/y",
        }
        resumes = manner != "whole" and self.headers["If-Range"] in (None, headers["ETag"])
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if resumes else 0
        if start >= len(body):
            return self.begin(416, {"Content-Length": 0})
        if start:
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
        self.begin(206 if start else 200, headers | {"Content-Length": len(body) - start})
        self.wfile.write(body[start : (start + len(body)) // 2 if manner == "half" else None])

    def begin(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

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
