"""Downloading a file, with retries, and saying why it failed."""

from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

import requests
import tenacity
from urllib3.exceptions import MaxRetryError

from hybridvec_nb.errors import Unavailable
from hybridvec_nb.progress import progress
from hybridvec_nb.sources.certificates import get_requests_bundle
from hybridvec_nb.sources.failures import Damaged, Failures

_ATTEMPTS = 3
_FIRST_PAUSE_SECONDS = 0.5
_TIMEOUT_SECONDS = (4, 20)  # to connect, and to wait for the next byte


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code >= 500 or error.response.status_code in (408, 429)
    # A host that was silent for the whole timeout has had its chance.
    is_silent = isinstance(error, requests.Timeout)
    return isinstance(error, requests.RequestException | Damaged) and not is_silent


def _root_cause(error: BaseException) -> str:
    while deeper := error.__cause__ or error.__context__:
        error = deeper
    return str(getattr(error, "strerror", None) or error)


def open_url(url: str, headers: dict[str, str] | None = None) -> requests.Response:
    """Start a streamed GET request, with our timeouts and CAs."""
    bundle = get_requests_bundle()
    return requests.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS, verify=bundle)


def _stream(url: str, file: Path, label: str) -> None:
    with open_url(url) as response:
        response.raise_for_status()
        size = None if "Content-Encoding" in response.headers else response.raw.length_remaining
        bar = progress(total=size, desc=f"Fetching {label}", unit="B", unit_scale=True)
        with bar, open(file, "wb") as output:
            for chunk in response.iter_content(2**16):
                bar.update(output.write(chunk))


def download(
    url: str, file: Path, label: str, accept: Callable[[Path], None], failures: Failures
) -> None:
    """Download to `file` and pass it to `accept`, which may raise Damaged for another attempt."""
    host = urlsplit(url).netloc
    if cause := failures.recall(host):
        raise Unavailable(cause)
    # A host that keeps failing is still asked, but its pauses would add up over many sources.
    pause = 0 if failures.recall(f"{host} failing") else _FIRST_PAUSE_SECONDS
    attempts = tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_pass),
        stop=tenacity.stop_after_attempt(_ATTEMPTS),
        wait=tenacity.wait_exponential(pause),
        reraise=True,
    )
    try:
        for attempt in attempts:
            with attempt:
                _stream(url, file, label)
                accept(file)
    except (requests.RequestException, Damaged) as error:
        if isinstance(error, Damaged):
            cause = str(error)
        elif isinstance(error, requests.HTTPError) and error.response is not None:
            cause = f"{host} answered {error.response.status_code} {error.response.reason}."
        elif isinstance(error, requests.Timeout) or isinstance(error.args[0], MaxRetryError):
            cause = f"{host} can't be reached ({_root_cause(error)})."
            failures.remember(host, cause)
        else:
            cause = f"The download from {host} broke off ({_root_cause(error)})."
        if _may_pass(error):
            failures.remember(f"{host} failing", cause)
        raise Unavailable(cause) from error
