"""Makes either CA variable serve both HTTP clients.

`requests` reads `REQUESTS_CA_BUNDLE`, and the Hugging Face client reads `SSL_CERT_FILE`.
"""

import functools
import os
import tempfile
from pathlib import Path

import requests.certs

from hybridvec_nb.runtime.directories import get_temporary_directory


@functools.cache
def _concatenate_bundles(*bundles: Path) -> str:
    """`REQUESTS_CA_BUNDLE` may name a directory of certificates."""
    files = [file for path in bundles for file in (path, *path.glob("*")) if file.is_file()]
    with tempfile.NamedTemporaryFile(dir=get_temporary_directory(), delete=False) as output:
        output.write(b"\n".join(file.read_bytes() for file in files))
    return output.name


def _extend_bundle(client_bundle: str | None, additional_bundle: str | None) -> str | None:
    """The CAs that a client trusts already, plus `additional_bundle`. None if that adds nothing."""
    if not additional_bundle or additional_bundle == client_bundle:
        return None
    client_bundle = client_bundle or requests.certs.where()
    return _concatenate_bundles(Path(client_bundle), Path(additional_bundle))


def get_requests_bundle() -> str | None:
    """The value for the `verify` parameter of `requests`, or None for its default."""
    client_bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    return _extend_bundle(client_bundle, os.environ.get("SSL_CERT_FILE"))


def get_hub_environment() -> dict[str, str]:
    """The variables under which to create the Hugging Face client."""
    bundle = _extend_bundle(os.environ.get("SSL_CERT_FILE"), os.environ.get("REQUESTS_CA_BUNDLE"))
    return {"SSL_CERT_FILE": bundle} if bundle else {}
