"""Downloads through the real HTTP clients, from a mock hub on loopback."""

import hashlib
import http.server
import json
import os
import re
import shutil
import ssl
import subprocess
import sys
import threading
from contextlib import contextmanager
from pathlib import Path

import huggingface_hub
import pytest
from huggingface_hub import constants

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.sources import download, encoders
from hybridvec_nb.sources.failures import Failures

REPOSITORY = "org/model"
COMMIT = "a" * 40
FILES = {
    "config.json": b"{}",
    "1_Pooling/config.json": b'{"pooling_mode": "mean"}',
    "vocab.txt": b"word",
    "model.safetensors": b"weights",
    "pytorch_model.bin": b"pickle",
}
EXPECTED_FILES = {name: FILES[name] for name in FILES if name != "pytorch_model.bin"}
CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE")


class HubHandler(http.server.BaseHTTPRequestHandler):
    """Speaks HTTP/1.0, so that every request opens a new connection."""

    def get_content(self):
        path = self.path.partition("?")[0]
        if path.startswith(f"/api/models/{REPOSITORY}/tree/"):
            tree = [
                {"type": "file", "path": name, "size": len(content), "oid": compute_etag(content)}
                for name, content in FILES.items()
            ]
            return json.dumps(tree).encode()
        if path.startswith(f"/api/models/{REPOSITORY}"):
            return json.dumps({"id": REPOSITORY, "sha": COMMIT}).encode()
        return FILES.get(re.sub(rf"/{REPOSITORY}/resolve/\w+/", "", path))

    def do_HEAD(self):
        content = self.get_content()
        self.send_response(404 if content is None else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("Content-Length", str(len(content or b"")))
        if content is None:
            self.send_header("X-Error-Code", "EntryNotFound")
        else:
            self.send_header("ETag", f'"{compute_etag(content)}"')
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.get_content() or b"")


def compute_etag(content):
    return hashlib.sha1(content).hexdigest()


@contextmanager
def serve_hub(tls_context=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        if tls_context:
            server.socket = tls_context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls_context else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def resolve_in_subprocess(endpoint, **variables):
    """The client reads its variables on import, so they need a new process."""
    program = (
        "import sys; from hybridvec_nb.sources import encoders\n"
        f"print(encoders.folder(encoders.pinned({REPOSITORY!r})), 'httpx2' in sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": endpoint, "HF_HUB_DISABLE_TELEMETRY": "1", **variables}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    directory, _, has_imported_client = output.strip().rpartition(" ")
    return Path(directory), has_imported_client == "True"


def read_files(directory):
    files = filter(Path.is_file, directory.rglob("*"))
    return {file.relative_to(directory).as_posix(): file.read_bytes() for file in files}


def move_weights_to_shared_blobs(snapshot):
    """The hub's Xet storage keeps large files in `hub/blobs`, outside the model's directory."""
    blob = (snapshot / "model.safetensors").resolve()
    shared_blob = snapshot.parents[2] / "blobs" / "ab" / ("ab" * 32)
    shared_blob.parent.mkdir(parents=True)
    blob.rename(shared_blob)
    blob.symlink_to(shared_blob.relative_to(blob.parent, walk_up=True))


@pytest.fixture(autouse=True)
def use_endpoint(monkeypatch, tmp_path, empty_data_folder):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    def set_endpoint(url):
        monkeypatch.setattr(constants, "ENDPOINT", url)
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)

    return set_endpoint


def test_download_with_huge_timeout_then_offline_recipe(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "install.md").read_text()
    pack_command, unpack_command = re.findall(r"(?m)^tar .*", manual)
    online, offline = tmp_path / "online", tmp_path / "offline"
    (online / "offline-data" / "sources").mkdir(parents=True)
    offline.mkdir()
    with serve_hub() as endpoint:
        snapshot, _ = resolve_in_subprocess(
            endpoint,
            HF_HOME=str(online / "offline-data" / "huggingface"),
            HF_HUB_ETAG_TIMEOUT="1500000000",
            HF_HUB_DOWNLOAD_TIMEOUT="1500000000",
        )
    assert snapshot.name == COMMIT and read_files(snapshot) == EXPECTED_FILES

    move_weights_to_shared_blobs(snapshot)
    subprocess.run(pack_command, shell=True, cwd=online, check=True)
    shutil.move(online / "offline-data.tar", offline)
    shutil.rmtree(online)
    subprocess.run(unpack_command, shell=True, cwd=offline, check=True)
    snapshot, has_imported_client = resolve_in_subprocess(
        endpoint, HF_HOME=str(offline / "offline-data" / "huggingface")
    )
    assert read_files(snapshot) == EXPECTED_FILES and not has_imported_client


def test_dangling_weights_are_reported_offline_and_repaired_online(use_endpoint, monkeypatch):
    encoder = f"{REPOSITORY}@{COMMIT}"
    with serve_hub() as endpoint:
        use_endpoint(endpoint)
        snapshot = encoders.folder(encoder)
        move_weights_to_shared_blobs(snapshot)
        shutil.rmtree(snapshot.parents[2] / "blobs")
        with monkeypatch.context() as patch:
            patch.setattr(constants, "HF_HUB_OFFLINE", True)
            with pytest.raises(Unavailable, match="dangling link.*with `blobs`"):
                encoders.folder(encoder)
        assert read_files(encoders.folder(encoder)) == EXPECTED_FILES


def test_unwritable_cache_error_names_variable(use_endpoint, tmp_path):
    (tmp_path / "hub").write_text("a file, which not even root can use as a directory")
    with serve_hub() as endpoint:
        use_endpoint(endpoint)
        with pytest.raises(Unavailable, match="not writable. Set HF_HOME"):
            encoders.folder(REPOSITORY)


def test_client_settings_are_restored(use_endpoint, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    variables = dict(os.environ)
    with serve_hub() as endpoint:
        use_endpoint(endpoint)
        snapshot = encoders.folder(REPOSITORY)
    assert constants.HF_HUB_ETAG_TIMEOUT == 1_500_000_000 and dict(os.environ) == variables
    expected = huggingface_hub.try_to_load_from_cache(REPOSITORY, "model.safetensors")
    assert encoders.folder(REPOSITORY) == snapshot == Path(expected).parent


@pytest.fixture(scope="module")
def certificate_directory(tmp_path_factory):
    """`server.pem`, which `ca.pem` signed, and the unrelated `other.pem`."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl on PATH")
    directory = tmp_path_factory.mktemp("certificates")
    ca_options = "-addext keyUsage=keyCertSign -addext basicConstraints=critical,CA:TRUE"
    server_options = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    server_options += " -addext basicConstraints=CA:FALSE"
    for name, options in (("ca", ca_options), ("other", ca_options), ("server", server_options)):
        command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        command += f" -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=directory, check=True, capture_output=True)
    return directory


@pytest.fixture
def tls_endpoint(certificate_directory, use_endpoint, monkeypatch):
    for name in (*CA_VARIABLES, "CURL_CA_BUNDLE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(download, "_ATTEMPTS", 1)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(
        certificate_directory / "server.pem", certificate_directory / "server.key"
    )
    with serve_hub(context) as endpoint:
        use_endpoint(endpoint)
        yield endpoint


def download_vocabulary(endpoint, directory):
    url = f"{endpoint}/{REPOSITORY}/resolve/main/vocab.txt"
    download.download(url, directory / "vocab.txt", "", lambda file: None, Failures(directory))
    return (directory / "vocab.txt").read_bytes()


@pytest.mark.parametrize("variable", CA_VARIABLES)
@pytest.mark.parametrize("is_other_variable_set", [False, True])
def test_either_ca_variable_serves_both_clients(
    tls_endpoint, certificate_directory, tmp_path, monkeypatch, variable, is_other_variable_set
):
    if is_other_variable_set:
        for name in CA_VARIABLES:
            monkeypatch.setenv(name, str(certificate_directory / "other.pem"))
    monkeypatch.setenv(variable, str(certificate_directory / "ca.pem"))
    assert download_vocabulary(tls_endpoint, tmp_path) == b"word"
    assert read_files(encoders.folder(REPOSITORY)) == EXPECTED_FILES


@pytest.mark.parametrize("variable", CA_VARIABLES)
def test_untrusted_certificate_is_refused_by_both_clients(
    tls_endpoint, certificate_directory, tmp_path, monkeypatch, variable
):
    monkeypatch.setenv(variable, str(certificate_directory / "other.pem"))
    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
        download_vocabulary(tls_endpoint, tmp_path)
    with pytest.raises(Unavailable, match="CERTIFICATE_VERIFY_FAILED"):
        encoders.folder(REPOSITORY)
