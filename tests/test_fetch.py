import hashlib
import http.server
import io
import os
import re
import socket
import struct
import sys
import threading
import time
import zipfile
from dataclasses import replace

import pytest

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError, Unavailable
from hybridvec_nb.sources import catalogue, download, fetch
from hybridvec_nb.sources.catalogue import SOURCES, Source

CONTENT = b"cat\tdog\t7\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def zipped(members, **options):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", **options) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Publisher(http.server.BaseHTTPRequestHandler):
    """Serves `server.files`, once it has committed each of `server.faults`."""

    def do_GET(self):
        self.server.asked.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = self.server.files.get(self.path)
        if fault == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())
        elif fault == "silence":
            self.rfile.read(1)
        elif isinstance(fault, int) or body is None:
            self.send_error(fault or 404)
        else:
            self.send_response(200)
            if fault != "cut unnoticed":
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:4] if fault else body)


@pytest.fixture
def publisher(monkeypatch, empty_data_folder):
    """A server on loopback, and a catalogue of nothing but its `file` and `archive`."""
    monkeypatch.setattr(download, "_FIRST_PAUSE_SECONDS", 0.01)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.asked, server.faults = [], []
        server.files = {"/a.txt": CONTENT, "/a.zip": zipped({"in/a.txt": CONTENT, "out/b.txt": ""})}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        base = f"http://127.0.0.1:{server.server_port}"
        before = dict(SOURCES)
        SOURCES.clear()
        SOURCES["archive"] = Source(
            "archive", "", "", "", f"{base}/a.zip", SHA256, folder="in", checked="a.txt"
        )
        SOURCES["file"] = Source("file", "", "", "", f"{base}/a.txt", SHA256, github="a.txt")
        yield server
        SOURCES.clear()
        SOURCES.update(before)
        server.shutdown()


@pytest.fixture
def conda(publisher, tmp_path, monkeypatch):
    """A stand-in that, like conda, unpacks a Python package but can't link it without Python."""
    program = tmp_path / "bin" / "conda"
    program.parent.mkdir()
    program.write_text(f"""#!{sys.executable}
import os, pathlib, sys
print(sys.argv[-1], file=open(sys.argv[0] + ".log", "a"))
if sys.argv[-1] != "package" or "--download-only" not in sys.argv:
    sys.exit("PackagesNotFoundError")
folder = pathlib.Path(os.environ["CONDA_PKGS_DIRS"], "package-1", "site-packages", "in")
folder.mkdir(parents=True)
(folder / "a.txt").write_bytes({CONTENT!r})
""")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    SOURCES["archive"] = replace(SOURCES["archive"], conda="package")
    return lambda: program.with_suffix(".log").read_text().split()


def stored(folder):
    return {f.name for f in (folder / "sources").iterdir() if f.suffix != ".unreachable"} - {
        ".lock"
    }


def test_a_file_is_fetched_once(publisher):
    assert sources.path("file").read_bytes() == sources.path("file").read_bytes() == CONTENT
    assert publisher.asked == ["/a.txt"] and fetch.sha256("file") == SHA256


def test_only_the_wanted_folder_of_an_archive_is_kept(publisher, empty_data_folder):
    assert (sources.path("archive") / "a.txt").read_bytes() == CONTENT
    assert not list(empty_data_folder.rglob("b.txt"))


@pytest.mark.parametrize("name", ["file", "archive"])
@pytest.mark.parametrize("fault", ["reset", "cut", "cut unnoticed", 503, 429])
def test_a_passing_fault_is_retried(publisher, name, fault):
    publisher.faults = [fault, fault]
    assert sources.path(name).exists() and len(publisher.asked) == 3


@pytest.mark.parametrize(
    ("name", "fault", "cause", "attempts"),
    [
        ("file", "reset", "broke off.*reset by peer", 3),
        ("file", "cut", "broke off.*4 bytes read", 3),
        ("file", "cut unnoticed", "a.txt is damaged", 3),
        ("archive", "cut unnoticed", "a.zip is not a whole archive", 3),
        ("file", 503, "answered 503 Service Unavailable", 3),
        ("file", 404, "answered 404", 1),
    ],
)
def test_a_lasting_fault_is_named_leaves_nothing_and_blocks_nothing(
    publisher, empty_data_folder, name, fault, cause, attempts
):
    publisher.faults = [fault] * attempts
    with pytest.raises(Unavailable, match=f"{cause}.*hybridvec data"):
        sources.path(name)
    assert len(publisher.asked) == attempts and not stored(empty_data_folder)
    assert sources.path(name).exists()


def test_a_host_that_keeps_failing_is_paused_for_only_once(publisher, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    publisher.faults = [503] * 6
    assert set(sources.fetch_all()) == {"archive", "file"}
    assert pauses == [0.01, 0.02, 0, 0]


def test_later_sources_are_fetched_after_a_cut_download(publisher):
    publisher.faults = ["cut"] * 3
    missing = sources.fetch_all()
    assert list(missing) == ["archive"] and "broke off" in missing["archive"]
    assert sources.present("file")


@pytest.mark.parametrize("later", ["minutes", "hybridvec data"])
def test_a_silent_host_is_waited_for_once_and_soon_asked_again(publisher, monkeypatch, later):
    publisher.faults = ["silence"]
    with monkeypatch.context() as patch:
        patch.setattr(download, "_TIMEOUT_SECONDS", (1, 0.3))
        for name in SOURCES:
            with pytest.raises(Unavailable, match="can't be reached.*timed out"):
                sources.path(name)
    assert len(publisher.asked) == 1
    if later == "minutes":
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + 301)
    else:
        sources.fetch_all()
    assert sources.path("file").read_bytes() == CONTENT


def test_the_mirror_serves_when_the_publisher_is_down(publisher, monkeypatch, tmp_path):
    publisher.shutdown()
    publisher.server_close()
    with pytest.raises(Unavailable, match=r"reached.*refused.*a\.txt.*\[data.files\]"):
        sources.path("file")
    monkeypatch.setattr("requests.get", lambda *a, **k: pytest.fail("asked again"))
    with pytest.raises(Unavailable, match="refused"):
        sources.path("archive")
    (tmp_path / "a.txt").write_bytes(CONTENT)
    monkeypatch.setenv("HYBRIDVEC_MIRROR", str(tmp_path))
    assert sources.path("file").read_bytes() == CONTENT


def test_a_damaged_mirror_gives_way_to_the_publisher(publisher, monkeypatch, tmp_path):
    (tmp_path / "a.txt").write_bytes(CONTENT[:4])
    monkeypatch.setenv("HYBRIDVEC_MIRROR", str(tmp_path))
    assert sources.path("file").read_bytes() == CONTENT


def test_a_cut_download_goes_on_to_conda_which_serves_its_other_sources_too(publisher, conda):
    SOURCES["other"] = replace(SOURCES["archive"], name="other")
    publisher.faults = ["cut"] * 3
    assert (sources.path("archive") / "a.txt").read_bytes() == CONTENT
    assert sources.present("other") and conda() == ["package"]


def test_a_failure_of_conda_is_named_and_not_waited_for_again(publisher, conda):
    SOURCES["archive"] = replace(SOURCES["archive"], conda="absent")
    publisher.files.clear()
    for _ in range(2):
        with pytest.raises(Unavailable, match="404.*conda could not get absent.*PackagesNotFound"):
            sources.path("archive")
    assert conda() == ["absent"]


def test_an_archive_without_stable_bytes_is_checked_by_its_kept_members(publisher):
    listing = hashlib.sha256(repr([("a.txt", SHA256)]).encode()).hexdigest()
    SOURCES["archive"] = replace(
        SOURCES["archive"], sha256=listing, checked=".", members=("*.txt",)
    )
    publisher.files["/a.zip"] = zipped({"in/a.txt": CONTENT, "in/added.txt": ""})
    with pytest.raises(Unavailable, match="not the published file"):
        sources.path("archive")
    members = {"in/a.txt": CONTENT, "in/unused.pdf": ""}
    publisher.files["/a.zip"] = zipped(members, compression=zipfile.ZIP_DEFLATED)
    assert [file.name for file in sources.path("archive").iterdir()] == ["a.txt"]


def test_a_users_file_replaces_a_source(tmp_path):
    (tmp_path / "mine.txt").write_bytes(CONTENT)
    fetch.use_files({"toefl": str(tmp_path / "mine.txt")})
    try:
        assert sources.path("toefl") == tmp_path / "mine.txt"
        assert fetch.hashes_used() == {"toefl": SHA256}
    finally:
        fetch.use_files({})


def test_every_source_is_credited_and_pinned():
    for source in SOURCES.values():
        assert source.holds and source.credit and source.terms
        assert not source.url or re.search(r"/[0-9a-f]{40}\b|-3\.8\.0/", source.url)
        assert not source.github or len(source.sha256) == 64


def test_other_languages_pipelines_are_known_but_not_fetched_unasked():
    found = [catalogue.pipeline_for(language) for language in ("en", "de", "zh", "fi", "xx")]
    assert found == ["en_core_web_lg", "de_core_news_lg", "zh_core_web_lg", None, None]
    assert catalogue.named("de_core_news_lg").conda == "spacy-model-de_core_news_lg=3.8.0"
    assert [name for name in SOURCES if name.endswith("_lg")] == ["en_core_web_lg"]
    with pytest.raises(InputError, match="floret"):
        sources.path("fi_core_news_lg")
