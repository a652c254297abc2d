"""Extracts one source from a `.tar.bz2` conda package, without decompressing the rest.

bzip2 compresses each block of 900 kB independently, so `conda_segments.toml` can list the byte
ranges that hold a source's files. `benchmarks/index_conda_package.py` writes that index.
"""

import bz2
import tomllib
from collections.abc import Iterator
from contextlib import ExitStack
from http import HTTPStatus
from pathlib import Path
from typing import Any

INDEX_FILE = Path(__file__).with_name("conda_segments.toml")
_STREAM_HEADER = b"BZh9"
_CHUNK_BYTES = 2**20


def read_index(source_name: str) -> dict[str, Any] | None:
    """A source's `package_sha256`, `directory_sha256` and `segments`; None if it has no index."""
    return tomllib.loads(INDEX_FILE.read_text(encoding="utf-8")).get(source_name)


def decompress_blocks(data: bytes, bit_offset: int) -> bytes:
    """Decompress the complete bzip2 blocks in `data`, of which the first is at `bit_offset` (0-7).

    The last byte is ignored, as shifting leaves it incomplete. Raises `OSError` for corrupt data.
    """
    aligned = (int.from_bytes(data) << bit_offset).to_bytes(len(data) + 1)[1:-1]
    decompressor = bz2.BZ2Decompressor()
    parts = [decompressor.decompress(_STREAM_HEADER + aligned)]
    while parts[-1] and not decompressor.eof:  # one call may leave output buffered
        parts.append(decompressor.decompress(b""))
    return b"".join(parts)


def _download_ranges(url: str, byte_ranges: list[tuple[int, int]]) -> Iterator[bytes]:
    """The content of each (start, stop) range. They must be in order and must not overlap."""
    from hybridvec_nb.sources.download import open_url  # requests is slow to import

    position, is_whole_file = 0, False
    with ExitStack() as responses:
        for start, stop in byte_ranges:
            if not is_whole_file:
                headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
                response = responses.enter_context(open_url(url, headers))
                response.raise_for_status()
                is_whole_file = response.status_code != HTTPStatus.PARTIAL_CONTENT
                position = 0 if is_whole_file else start
            for skipped_offset in range(position, start, _CHUNK_BYTES):
                response.raw.read(min(_CHUNK_BYTES, start - skipped_offset))
            yield response.raw.read(stop - start)
            position = stop


def extract_segments(url: str, segments: list[dict[str, Any]], output_directory: Path) -> None:
    """Write the files of `segments` to `output_directory`. The caller must verify its hash."""
    byte_ranges = [(segment["start_bit"] // 8, segment["stop_byte"]) for segment in segments]
    for segment, data in zip(segments, _download_ranges(url, byte_ranges), strict=True):
        content = decompress_blocks(data, segment["start_bit"] % 8)
        for name, (offset, size) in segment["files"].items():
            (output_directory / name).write_bytes(content[offset : offset + size])
