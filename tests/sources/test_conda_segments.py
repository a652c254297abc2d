"""Extracting one source from a `.tar.bz2` conda package by byte ranges."""

import http.server
import io
import json
import random
import re
import runpy
import sys
import tarfile
import threading
from pathlib import Path, PurePosixPath

import pytest

from hybridvec_nb.files import file_digest
from hybridvec_nb.sources import conda_segments, fetch
from hybridvec_nb.sources.catalogue import SOURCES, Source

INDEX_SCRIPT = Path(__file__).parents[2] / "benchmarks" / "index_conda_package.py"
GENERATOR = random.Random(0)
MEMBERS = {
    "lib/words/small": b"small",
    "lib/other/first": GENERATOR.randbytes(450_000),
    "lib/words/large": GENERATOR.randbytes(250_000),
    "lib/words/adjacent": GENERATOR.randbytes(1000),
    "lib/other/second": GENERATOR.randbytes(450_000),
    "lib/words/last": b"last",
}
EXPECTED_FILES = {Path(name).name: MEMBERS[name] for name in MEMBERS if "/words/" in name}


class MirrorHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        if self.server.behaviour == "requires credentials":
            self.send_error(401)
            return
        content = self.server.content
        if self.server.behaviour == "ignores ranges":
            self.send_response(200)
        else:
            first, last = map(int, re.findall(r"\d+", self.headers["Range"]))
            content = content[first : last + 1]
            self.send_response(206)
        if self.server.behaviour == "truncates":
            content = content[:-100]
        self.server.sent_bytes += len(content)
        self.end_headers()
        self.wfile.write(content)


@pytest.fixture(scope="module")
def package_file(tmp_path_factory):
    """A package in blocks of 100 kB, and beside it the index that the script writes."""
    path = tmp_path_factory.mktemp("package") / "package.tar.bz2"
    with tarfile.open(path, "w:bz2", compresslevel=1) as archive:
        for name, content in ({"info/files": "\n".join(MEMBERS).encode()} | MEMBERS).items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    format_index = runpy.run_path(str(INDEX_SCRIPT))["format_index"]
    path.with_name("index.toml").write_text(format_index(path, PurePosixPath("lib/words")))
    return path


def write_conda_client(directory, url, sha256):
    """A client that prints the package's record, or unpacks a marker in place of the package."""
    plan = json.dumps({"actions": {"FETCH": [{"url": url, "sha256": sha256}]}})
    (directory / "conda").write_text(f"""#!{sys.executable}
import os, pathlib, sys
if "--dry-run" in sys.argv:
    print({plan!r})
else:
    directory = pathlib.Path(os.environ["CONDA_PKGS_DIRS"], "lib", "words")
    directory.mkdir(parents=True)
    (directory / "unpacked").touch()
""")
    (directory / "conda").chmod(0o755)


@pytest.fixture
def fetch_words(package_file, tmp_path, empty_data_folder, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(conda_segments, "INDEX_FILE", package_file.with_name("index.toml"))
    monkeypatch.setattr(fetch, "_from_publisher", lambda source, scratch: None)
    with http.server.HTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        server.content, server.sent_bytes = package_file.read_bytes(), 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/package.tar.bz2"
        source = Source("words", "", "", "", url, folder="words", conda="package")
        monkeypatch.setitem(SOURCES, "words", source)

        def fetch_files(behaviour):
            server.behaviour = behaviour
            sha256 = "0" if behaviour == "has another build" else file_digest(package_file)
            write_conda_client(tmp_path, url, sha256)
            files = {file.name: file.read_bytes() for file in fetch.path("words").iterdir()}
            return files, server.sent_bytes / len(server.content)

        yield fetch_files
        server.shutdown()


@pytest.mark.parametrize(
    ("behaviour", "max_fraction"), [("serves ranges", 0.6), ("ignores ranges", 1)]
)
def test_source_is_extracted_without_unpacking_package(fetch_words, behaviour, max_fraction):
    files, downloaded_fraction = fetch_words(behaviour)
    assert files == EXPECTED_FILES and downloaded_fraction <= max_fraction


@pytest.mark.parametrize("behaviour", ["requires credentials", "truncates", "has another build"])
def test_conda_client_unpacks_package_when_ranges_fail(fetch_words, behaviour):
    files, _ = fetch_words(behaviour)
    assert list(files) == ["unpacked"]


def test_shipped_index_lists_wordnet_database_files():
    segments = conda_segments.read_index("wordnet")["segments"]
    names = {name for segment in segments for name in segment["files"]}
    for part_of_speech in ("noun", "verb", "adj", "adv"):
        assert {f"data.{part_of_speech}", f"index.{part_of_speech}"} <= names
