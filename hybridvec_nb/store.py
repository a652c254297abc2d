"""The project's own file format, `.hv`: a JSON description, then raw arrays, memory-mapped.

Nothing in a file is run. docs/model-files.md gives the layout.
"""

import dataclasses
import hashlib
import json
import sys
import zlib
from importlib import import_module
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import xxhash

from hybridvec_nb.errors import HybridVecError, InputError
from hybridvec_nb.files import PathLike, atomic_path, existing_file, file_digest

MAGIC = b"HYBRIDVEC\n"
FORMAT_VERSION = 2
_CHECKSUM_BYTES = 16
_READ_BYTES = 2**18
_ALIGNMENT = 64
_PACKAGE = "hybridvec_nb."


def _is(value: Any, module: str, name: str) -> bool:
    """`isinstance` that never imports: no value has a type from a module that isn't loaded."""
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


@dataclasses.dataclass(frozen=True)
class DeltaCoded:
    """Marks a 1-D array that changes smoothly, to be stored compressed. It loads as the array."""

    array: np.ndarray


def _compress_deltas(array: np.ndarray) -> bytes:
    integers = np.ascontiguousarray(array).view(f"<u{array.itemsize}")
    deltas = np.diff(integers, prepend=integers.dtype.type(0))  # wraps around, losslessly
    return zlib.compress(deltas.tobytes(), level=1)


def _decompress_deltas(compressed: bytes, dtype: np.dtype) -> np.ndarray:
    deltas = np.frombuffer(zlib.decompress(compressed), f"<u{dtype.itemsize}")
    return np.cumsum(deltas, dtype=deltas.dtype).view(dtype)


class _Kind(NamedTuple):
    cls: type
    content: tuple[str, ...]
    remarks: tuple[str, ...]
    attributes: dict[str, str]
    options: dict[str, Any]


_KINDS: dict[str, _Kind] = {}


def register(
    name: str,
    cls: type,
    content: tuple[str, ...],
    remarks: tuple[str, ...] = (),
    attributes: dict[str, str] | None = None,
    **options: Any,
) -> None:
    """Store instances of `cls` under `name`, as the attributes that its constructor takes.

    `remarks` are stored too, and are no part of a digest. `options` go to the constructor.
    `attributes` maps a parameter to the attribute that holds it, where the names differ.
    An attribute that is `None` is omitted.
    """
    _KINDS[name] = _Kind(cls, content, remarks, attributes or {}, options)


class _Encoder:
    """Splits a value into a JSON tree and the arrays that the tree points to."""

    def __init__(self) -> None:
        self.arrays: list[np.ndarray] = []
        self.size = 0

    def array(self, array: np.ndarray) -> dict[str, Any]:
        node = {"type": "array", "dtype": array.dtype.str, "shape": array.shape, "at": self.size}
        self.arrays.append(np.ascontiguousarray(array).reshape(-1).view(np.uint8))
        self.size += array.nbytes + -array.nbytes % _ALIGNMENT
        return node

    def typed(self, kind: str, **parts: Any) -> dict[str, Any]:
        return {"type": kind} | {name: self.encode(part) for name, part in parts.items()}

    def sequence(self, items: list[Any]) -> Any:
        # A vocabulary goes in one buffer, which opens many times faster than a JSON list.
        if len(items) > 16 and set(map(type, items)) == {str}:
            joined = "\0".join(items)
            if joined.count("\0") == len(items) - 1:
                return self.typed("strings", utf8=joined.encode(errors="surrogatepass"))
        return [self.encode(item) for item in items]

    def frame(self, frame: Any) -> Any:
        import pyarrow as pa

        table, sink = pa.Table.from_pandas(frame).combine_chunks(), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table)
        return self.typed("frame", arrow=np.frombuffer(sink.getvalue(), np.uint8))

    def fields(self, kind: _Kind) -> tuple[str, ...]:
        return kind.content + kind.remarks

    def encode_instance(self, name: str, kind: _Kind, instance: Any) -> dict[str, Any]:
        parts = {}
        for parameter in self.fields(kind):
            part = getattr(instance, kind.attributes.get(parameter, parameter))
            if part is not None:
                parts[parameter] = part
        return self.typed(name, **parts)

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, bytes):
            return self.typed("bytes", data=np.frombuffer(value, np.uint8))
        if isinstance(value, np.ndarray):
            if value.dtype.hasobject:
                return self.typed("objects", items=value.tolist())
            return self.array(value)
        if isinstance(value, DeltaCoded):
            compressed = _compress_deltas(value.array)
            return self.typed("deltas", dtype=value.array.dtype.str, zlib=compressed)
        if isinstance(value, list):
            return self.sequence(value)
        if isinstance(value, tuple):
            return self.typed("tuple", items=list(value))
        if isinstance(value, set | frozenset):
            return self.typed("set", items=sorted(value))
        if isinstance(value, dict):
            return self.typed("dict", keys=list(value), values=list(value.values()))
        if isinstance(value, Path):
            return self.typed("path", text=str(value))
        for name, known in _KINDS.items():
            if isinstance(value, known.cls):
                return self.encode_instance(name, known, value)
        if _is(value, "scipy.sparse", "spmatrix") or _is(value, "scipy.sparse", "sparray"):
            csr = value.tocsr()
            kind = "csr_array" if _is(value, "scipy.sparse", "sparray") else "csr_matrix"
            return self.typed(kind, arrays=(csr.data, csr.indices, csr.indptr), shape=csr.shape)
        if _is(value, "pandas", "DataFrame"):
            return self.frame(value)
        if _is(value, "pandas", "Series"):
            return self.typed("series", frame=value.to_frame("values"), name=value.name)
        name = f"{type(value).__module__}:{type(value).__qualname__}"
        if name.startswith(_PACKAGE) and _is(value, "pydantic", "BaseModel"):
            return self.typed("record", name=name, fields=dict(value))
        if name.startswith(_PACKAGE) and dataclasses.is_dataclass(value):
            fields = {f.name: getattr(value, f.name) for f in dataclasses.fields(value) if f.init}
            return self.typed("record", name=name, fields=fields)
        raise TypeError(f"A {type(value).__name__} can't be stored or used in a cache key.")


def _text_buffers(cells: Any) -> list[np.ndarray]:
    """A column's gaps, its texts' ends and their bytes: far faster to hash than each text."""
    import pyarrow as pa

    texts = pa.table({"": pa.array(cells.fillna(""), pa.large_string())})[0].combine_chunks()
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64)[texts.offset :][: len(texts) + 1]
    used = np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]]
    return [cells.isna().to_numpy(), ends - ends[0], used]


class _ContentEncoder(_Encoder):
    """Describes what a value holds, wherever it lies and however it came to be."""

    def frame(self, frame: Any) -> Any:
        from pandas.util import hash_pandas_object

        columns = [[str(name), str(kind)] for name, kind in frame.dtypes.items()]
        is_text = np.array([kind == "str" for kind in frame.dtypes], bool)
        try:
            rest = hash_pandas_object(frame.loc[:, ~is_text]).to_numpy()
            texts = [_text_buffers(cells) for _, cells in frame.loc[:, is_text].items()]
            return self.typed("frame", columns=columns, rows=rest, texts=texts)
        except TypeError, ValueError:  # cells that hold lists or arrays
            return self.typed("frame", columns=columns, rows=frame.to_numpy(object))

    def fields(self, kind: _Kind) -> tuple[str, ...]:
        return kind.content

    def encode(self, value: Any) -> Any:
        if isinstance(value, Path):
            return self.typed("file", suffixes=value.suffixes, sha256=file_digest(value))
        return super().encode(value.array if isinstance(value, DeltaCoded) else value)


def _hash_content(value: Any, hasher: Any) -> str:
    encoder = _ContentEncoder()
    hasher.update(json.dumps(encoder.encode(value)).encode())
    for array in encoder.arrays:
        hasher.update(array.data)
    return hasher.hexdigest()


def digest(value: Any) -> str:
    """SHA-256 of a value's content. A `Path` stands for what its file holds."""
    return _hash_content(value, hashlib.sha256())


def compute_fast_digest(value: Any) -> str:
    """As `digest`, with XXH3-128: about ten times as fast on arrays, but not cryptographic."""
    return _hash_content(value, xxhash.xxh3_128())


def write(value: Any, file: IO[bytes]) -> None:
    """Write `value` to an open binary file, followed by the checksum of all that was written."""
    encoder = _Encoder()
    tree = encoder.encode(value)
    header = json.dumps({"version": FORMAT_VERSION, "bytes": encoder.size, "value": tree})
    head = MAGIC + header.encode()
    chunks: list[Any] = [head + b" " * (-(len(head) + 1) % _ALIGNMENT) + b"\n"]
    for array in encoder.arrays:
        chunks += [array.data, bytes(-array.nbytes % _ALIGNMENT)]
    hasher = xxhash.xxh3_128()
    for chunk in chunks:
        hasher.update(chunk)
        file.write(chunk)
    file.write(hasher.digest())


def save(value: Any, path: PathLike) -> None:
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        write(value, file)


def _record(name: str, fields: dict[str, Any]) -> Any:
    """An instance of the class; or its plain fields, if it has since moved or changed."""
    module, _, attribute = name.partition(":")
    if not module.startswith(_PACKAGE) or "__" in module:
        raise ValueError(f"{name} is not one of HybridVec's records")
    try:
        cls = getattr(import_module(module), attribute)
    except ModuleNotFoundError, AttributeError:
        return fields
    is_record = dataclasses.is_dataclass(cls) or hasattr(cls, "model_fields")
    if not (isinstance(cls, type) and cls.__module__.startswith(_PACKAGE) and is_record):
        raise ValueError(f"{name} is not one of HybridVec's records")
    try:
        return cls(**fields)
    except TypeError, ValueError:
        return fields


def _decode(node: Any, data: np.ndarray) -> Any:
    if isinstance(node, list):
        return [_decode(item, data) for item in node]
    if not isinstance(node, dict):
        return node
    parts = {name: _decode(part, data) for name, part in node.items()}
    match parts.pop("type"):
        case "array":
            dtype = np.dtype(parts["dtype"])
            end = parts["at"] + dtype.itemsize * int(np.prod(parts["shape"]))
            return data[parts["at"] : end].view(dtype).reshape(parts["shape"])
        case "bytes":
            return parts["data"].tobytes()
        case "deltas":
            return _decompress_deltas(parts["zlib"], np.dtype(parts["dtype"]))
        case "strings":
            return parts["utf8"].decode(errors="surrogatepass").split("\0")
        case "objects":
            return np.array(parts["items"], dtype=object)
        case "tuple":
            return tuple(parts["items"])
        case "set":
            return frozenset(parts["items"])
        case "dict":
            return dict(zip(parts["keys"], parts["values"], strict=True))
        case "path":
            return Path(parts["text"])
        case "vectors" | "graph" as name:
            known = _KINDS.get(name)  # a caller that never imported the type is not asking for it
            return known.cls(**parts, **known.options) if known else parts
        case "csr_matrix" | "csr_array" as kind:
            matrix = getattr(import_module("scipy.sparse"), kind)(parts["arrays"], parts["shape"])
            matrix.check_format()  # compiled kernels trust the indices
            return matrix
        case "frame":
            import pyarrow as pa

            return pa.ipc.open_stream(parts["arrow"].tobytes()).read_pandas().copy()
        case "series":
            return parts["frame"]["values"].rename(parts["name"])
        case "record":
            return _record(parts["name"], parts["fields"])
        case unknown:
            raise ValueError(f"unknown type {unknown!r}")


def _verify_checksum(file: IO[bytes], byte_count: int) -> None:
    """Check the first `byte_count` bytes of `file` against the checksum that follows them."""
    # Read in chunks: hashing the memory map would make every page of it resident.
    file.seek(0)
    hasher = xxhash.xxh3_128()
    for offset in range(0, byte_count, _READ_BYTES):
        hasher.update(file.read(min(_READ_BYTES, byte_count - offset)))
    if file.read() != hasher.digest():
        raise ValueError("its checksum does not match its content")


def load(path: PathLike) -> Any:
    """Verify and open a file. Arrays are mapped copy-on-write, so the file never changes."""
    path = existing_file(path)
    try:
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) != MAGIC:
                raise InputError(f"{path} is not a HybridVec file. Check its extension.")
            header, start = json.loads(file.readline()), file.tell()
            if header["version"] > FORMAT_VERSION:
                raise InputError(f"{path} is from a newer HybridVec. Upgrade to open it.")
            has_checksum = header["version"] != 1
            expected_size = header["bytes"] + (_CHECKSUM_BYTES if has_checksum else 0)
            data = np.asarray(np.memmap(file, np.uint8, mode="c"))[start:]
            if len(data) != expected_size:
                raise ValueError(f"it holds {len(data):,} of {expected_size:,} bytes")
            if has_checksum:
                _verify_checksum(file, start + header["bytes"])
        return _decode(header["value"], data)
    except HybridVecError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, ImportError, zlib.error) as error:
        raise InputError(f"{path} is damaged ({error}). Copy or build it again.") from error
