"""Print the entry of `sources/conda_segments.toml` for a flat directory of a `.tar.bz2` package.

python benchmarks/index_conda_package.py nltk_data.tar.bz2 lib/nltk_data/corpora/wordnet
"""

import argparse
import re
import tarfile
import tempfile
from bisect import bisect_right
from itertools import pairwise
from pathlib import Path, PurePosixPath

from hybridvec_nb.files import file_digest
from hybridvec_nb.sources.conda_segments import decompress_blocks

BLOCK_MAGIC = 0x314159265359
MAGIC_BITS = 48
TRAILER_BITS = 80
# A range ends inside the next magic number, before any checksum of the whole stream.
MARGIN_BYTES = 3


def find_block_bits(data):
    """The bit at which each bzip2 block starts, and then that of the stream's trailer."""
    start_bits = []
    for shift in range(8):
        window = (BLOCK_MAGIC << (8 - shift)).to_bytes(7)
        for match in re.finditer(re.escape(window[1:6]), data):
            start = match.start() - 1
            value = int.from_bytes(data[start : start + 7]) >> (8 - shift)
            if value % 2**MAGIC_BITS == BLOCK_MAGIC:
                start_bits.append(8 * start + shift)
    return [*sorted(start_bits), 8 * len(data) - TRAILER_BITS]


class BlockReader:
    """Decompresses a block for each `read`, and records the offset at which each one starts."""

    def __init__(self, data):
        self.data = data
        self.block_bits = find_block_bits(data)
        self.block_offsets = [0]
        self.bit_ranges = pairwise(self.block_bits)

    def read(self, size):
        start_bit, stop_bit = next(self.bit_ranges)
        block = self.data[start_bit // 8 : stop_bit // 8 + MARGIN_BYTES]
        content = decompress_blocks(block, start_bit % 8)
        self.block_offsets.append(self.block_offsets[-1] + len(content))
        return content


def read_members(reader, directory, output_directory):
    """Extract the files of `directory` and return their headers. Stops after the last of them."""
    members, expected_count = [], None
    with tarfile.open(fileobj=reader, mode="r|") as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if member.name == "info/files":
                names = archive.extractfile(member).read().decode().splitlines()
                expected_count = sum(PurePosixPath(name).parent == directory for name in names)
            elif member.isfile() and path.parent == directory:
                (output_directory / path.name).write_bytes(archive.extractfile(member).read())
                members.append(member)
            if len(members) == expected_count:
                break
    return members


def group_segments(reader, members):
    """Group the files whose byte ranges overlap."""
    segments = []
    for member in members:
        first_block = bisect_right(reader.block_offsets, member.offset_data) - 1
        stop_block = bisect_right(reader.block_offsets, member.offset_data + member.size - 1)
        start_bit = reader.block_bits[first_block]
        if not segments or start_bit // 8 >= segments[-1]["stop_byte"]:
            offset = reader.block_offsets[first_block]
            segments.append({"start_bit": start_bit, "offset": offset, "files": {}})
        segment = segments[-1]
        segment["stop_byte"] = reader.block_bits[stop_block] // 8 + MARGIN_BYTES
        location = [member.offset_data - segment["offset"], member.size]
        segment["files"][PurePosixPath(member.name).name] = location
    return segments


def format_index(package, directory):
    reader = BlockReader(package.read_bytes())
    with tempfile.TemporaryDirectory() as output_directory:
        members = read_members(reader, directory, Path(output_directory))
        directory_sha256 = file_digest(output_directory)
    lines = [
        f"[{directory.name}]",
        f'package_sha256 = "{file_digest(package)}"',
        f'directory_sha256 = "{directory_sha256}"',
        "segments = [",
    ]
    for segment in group_segments(reader, members):
        byte_range = f"start_bit = {segment['start_bit']}, stop_byte = {segment['stop_byte']}"
        files = ", ".join(f'"{name}" = {location}' for name, location in segment["files"].items())
        lines.append(f"  {{ {byte_range}, files = {{ {files} }} }},")
    return "\n".join([*lines, "]"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", type=Path)
    parser.add_argument("directory", type=PurePosixPath)
    arguments = parser.parse_args()
    print(format_index(arguments.package, arguments.directory))
