"""Snapshots of models on the Hugging Face hub, in the hub client's own cache."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from hybridvec_nb.progress import waiting
from hybridvec_nb.runtime.environment import environment

WEIGHTS_FILE = "model.safetensors"
_MODULES_FILE = "modules.json"
# No pickles, and no code.
_CONFIG_PATTERNS = ["*.json", "*.txt", "*.model"]
_WEIGHTS_PATTERNS = ["*.safetensors"]
_TIMEOUT_CONSTANTS = ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT")
# Opening a connection raises OverflowError for a timeout of over 2**31 milliseconds.
_MAX_TIMEOUT_SECONDS = 24 * 60 * 60
_client_lock = threading.Lock()


def get_snapshot_directory(repository: str, revision: str) -> Path:
    """Where the cache holds, or would hold, `revision`: a commit or a branch.

    This follows the cache's documented layout, as the client's own look-up imports its HTTP stack.
    """
    from huggingface_hub import constants

    directory = Path(constants.HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    with suppress(OSError):
        revision = (directory / "refs" / revision).read_text().strip()
    return directory / "snapshots" / revision


def is_module_list_resolved(snapshot: Path) -> bool:
    """Whether the cache holds `modules.json`, or records that the model has none."""
    absence_marker = snapshot.parents[1] / ".no_exist" / snapshot.name / _MODULES_FILE
    return (snapshot / _MODULES_FILE).is_file() or absence_marker.is_file()


@contextmanager
def _configure_client() -> Iterator[None]:
    """Cap the client's timeouts and extend its CAs. Its global state is restored afterwards."""
    from huggingface_hub import close_session, constants

    from hybridvec_nb.sources.certificates import get_hub_environment

    with _client_lock, environment(**get_hub_environment()):
        timeouts = {name: getattr(constants, name) for name in _TIMEOUT_CONSTANTS}
        for name, seconds in timeouts.items():
            setattr(constants, name, min(seconds, _MAX_TIMEOUT_SECONDS))
        close_session()  # a client reads SSL_CERT_FILE only when it is created
        try:
            yield
        finally:
            close_session()
            for name, seconds in timeouts.items():
                setattr(constants, name, seconds)


def download_snapshot(repository: str, revision: str) -> Path:
    """Download a model's configuration and safetensors weights. Raises the client's errors."""
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import EntryNotFoundError
    from huggingface_hub.utils import disable_progress_bars

    # The client would draw its bars in a log, and leave them in a notebook's output.
    client_bars = nullcontext() if sys.stderr.isatty() else disable_progress_bars()
    with client_bars, _configure_client(), waiting(f"Fetching {repository}"):
        snapshot_download(repository, revision=revision, allow_patterns=_CONFIG_PATTERNS)
        with suppress(EntryNotFoundError):  # the request makes the cache record its absence
            hf_hub_download(repository, _MODULES_FILE, revision=revision)
        # The weights come last, so that their presence means a complete download.
        snapshot = snapshot_download(
            repository, revision=revision, allow_patterns=_WEIGHTS_PATTERNS
        )
    return Path(snapshot)
