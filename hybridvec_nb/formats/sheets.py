"""A file or a DataFrame as sheets of cells, before anyone knows which column is which."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, count
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hybridvec_nb.errors import BadLine
from hybridvec_nb.files import open_binary
from hybridvec_nb.formats import limits
from hybridvec_nb.formats.columns import PROSE_SEPARATOR, SAMPLE_ROWS, Sheet, Wanted
from hybridvec_nb.formats.decoding import text_stream
from hybridvec_nb.formats.detection import get_content_suffix
from hybridvec_nb.formats.limits import read_whole

SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".jsonl", ".ndjson", ".parquet")
ITEMS = "\uffff"  # ends each item of a list, such as a term's senses, inside one cell
YAML_SUFFIXES = (".yaml", ".yml")
_BLOCK_CHARACTERS, _MAX_FIELDS, _VOTING_CHARACTERS = 2**22, 500, 2000
# In a document such as {"title": ..., "terms": ...}, one key holds the entries.
_ENTRIES_KEY = re.compile(
    r"(?i).*(glossary|terms?)|words?|definitions|entries|vocabulary|dictionary"
)
_METADATA_KEY = re.compile(r"(?i)title|name|description|version|lang(uage)?|author|date|meta\w*")
# A record's list of further entries: those of a group, or narrower ones.
_MEMBERS_KEY = re.compile(r"(?i)terms|entries|words|items|glossary|definitions")
_CHILDREN_KEY = re.compile(r"(?i)children|concepts?|nodes|sub_?(terms|categories)")
_DEFINITION_KEY = re.compile(r"(?i)def(inition)?|desc(ription)?|meaning")
_decode_json_line = json.JSONDecoder(parse_float=str).decode  # an id such as 250.10 keeps its zero
csv.field_size_limit(2**29)


def _uses_quotes(text: str, separator: str) -> bool:
    if '"' not in text or separator in (",", ";", PROSE_SEPARATOR):
        return '"' in text and separator != PROSE_SEPARATOR
    # Between tabs or spaces a quotation mark is often a word, or part of one. It is CSV quoting
    # only if every field that opens with one is a well-formed quoted field.
    edge = re.escape(separator) + r"\n"
    unquoted = re.sub(rf'(?<![^{edge}])"(?![{edge}])(?:[^"]|"")*+" *(?![^{edge}])', "", text)
    return not re.search(rf'(?<![^{edge}])"', unquoted)


def _split(text: str, separator: str, rest: Iterable[str] = (), done: int = 0) -> pa.Array:
    """A quoted cell may go on into `rest`. Only a sample, which has none, may end inside one."""
    if not _uses_quotes(text, separator):
        lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").flatten()
        if separator == " ":
            return pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        if separator == PROSE_SEPARATOR:
            return pc.split_pattern_regex(lines, PROSE_SEPARATOR, max_splits=1)
        return pc.split_pattern(lines, separator)
    lines, rows = io.StringIO(text.replace('" \n', '"\n')).readlines(), list[list[str]]()
    onward = chain(lines, rest)
    reader = csv.reader(onward, delimiter=separator, skipinitialspace=True, strict=bool(rest))
    try:
        while len(rows) < len(lines):
            rows += [next(reader)] + [[]] * (reader.line_num - len(rows) - 1)
    except csv.Error:
        problem = "a quoted cell does not end at a separator. Close it, or double a quotation mark"
        raise BadLine(done + len(rows) + 1, f"{problem} that is text") from None
    return pa.array(rows, pa.list_(pa.string()))


def _read_line(stream: IO[str], max_characters: int, line_number: int) -> str:
    if len(line := stream.readline(max_characters + 1)) > max_characters:
        raise BadLine(line_number, f"it is over the limit of {max_characters:,} characters")
    return line


def _continue_cell(stream: IO[str], max_characters: int, first_line: int) -> Iterator[str]:
    """Yield the lines into which a quoted cell runs past the end of its block."""
    remaining = max_characters
    while line := stream.readline(remaining + 1):
        if (remaining := remaining - len(line)) < 0:
            problem = (
                f"a quoted cell here or below is over the limit of {max_characters:,} characters"
            )
            raise BadLine(first_line, f"{problem}. Check that it is closed")
        yield line


def _frames(
    stream: IO[str], separator: str, width: int, max_characters: int, done: int = 0
) -> Iterator[pd.DataFrame]:
    """pandas' and Arrow's CSV readers want rows of one width, which titles and comments are not."""
    stream.seek(0)
    while text := stream.read(_BLOCK_CHARACTERS):
        text += _read_line(stream, max_characters, done + text.count("\n") + 1)
        rows = _split(text, separator, _continue_cell(stream, max_characters, done + 1), done)
        starts, widths = rows.offsets.to_numpy()[:-1], rows.value_lengths().to_numpy()
        columns = {}
        for index in range(min(widths.max(), width + 1)):
            # Arrow's `take` reserves the mean cell length for null indices too
            filled = np.flatnonzero(widths > index)
            columns[index] = rows.values.take(starts[filled] + index).to_pandas().set_axis(filled)
        yield pd.DataFrame(columns, pd.RangeIndex(len(rows)))
        done += len(rows)


def _splits(stream: IO[str], column_spec: Wanted) -> Iterator[Sheet]:
    """The ways to split a text, likeliest first: by the mark that most lines have first."""
    max_characters = limits.MAX_BYTES if column_spec.prose else limits.MAX_LINE_CHARACTERS
    head = ""
    for line_number in range(1, SAMPLE_ROWS + 1):
        if len(head) < max_characters:
            head += _read_line(stream, max_characters, line_number)
    if "\0" in head:
        raise BadLine(1, "this is not text. Save it as CSV or .xlsx, or name its `encoding`")
    votes = Counter[str]()
    for line in (x[:_VOTING_CHARACTERS] for x in head.split("\n") if x.strip() and x[:2] != "# "):
        found = re.search(rf"([;,|])|{PROSE_SEPARATOR}", re.sub(r'"[^"]*"| -?\d+,\d+$', "x", line))
        votes[
            "\t" if "\t" in line.strip() else (found[1] or PROSE_SEPARATOR) if found else " "
        ] += 1
    marks = list(dict.fromkeys([*dict(votes.most_common()), *"\t;,| :"]))
    for mark in column_spec.filter_separators(marks):
        rows = _split(head, mark).to_pylist()
        blocks = _frames(stream, mark, max(map(len, rows), default=0), max_characters)
        yield Sheet(rows, blocks, separator=mark)


def _text(value: Any) -> str:
    if isinstance(value, str):  # a cut emoji leaves half a character, which has no UTF-8
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, int | float):
        return str(value) if value == value else ""
    if pd.api.types.is_list_like(value):
        return "".join(_text(item) + ITEMS for item in value)
    return "" if pd.isna(value) else str(value)


def as_text(column: pd.Series) -> pd.Series:
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.astype(object).map(_text).astype(str)
    return column.fillna("").str.strip()


def _sheet(frames: Iterable[pd.DataFrame], name: str = "") -> Sheet:
    """The first frame's column names, if it has any, become line 0. A named index is a column."""
    frames = (f.reset_index(drop=f.index.name in (None, *f.columns)) for f in frames)
    frames = (frame.loc[:, ~frame.columns.duplicated()] for frame in frames)
    names = (first := next(frames, pd.DataFrame())).columns
    header = [] if names.equals(places := pd.RangeIndex(len(names))) else [list(names)]
    head = header + first[:SAMPLE_ROWS].to_numpy(object).tolist()
    blocks = (f.reindex(columns=names).set_axis(places, axis=1) for f in chain([first], frames))
    return Sheet([list(map(_text, row)) for row in head], blocks, name, first=1 - len(header))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _flat(record: Any) -> dict[str, Any]:
    """Nested fields come to the top, where an outer field hides an inner one of its name."""
    outer, inner = dict[str, Any](), dict[str, list[str]]()
    bare = {} if record is None else {"text": record}
    for key, value in (record if isinstance(record, dict) else bare).items():
        if type(value) in (dict, list) and value and isinstance(_listed(value)[0], dict):
            for name, item in chain.from_iterable(_flat(x).items() for x in _listed(value)):
                inner.setdefault(name, []).append(_text(item))
        else:
            outer[key.lower()] = value
    return {name: ITEMS.join(texts) for name, texts in inner.items()} | outer if inner else outer


def _is_record_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(type(item) is dict for item in value)


def _has_defined_terms(records: list[dict[str, Any]], column_spec: Wanted) -> bool:
    return any(
        column_spec.headings(list(record)) and any(map(_DEFINITION_KEY.fullmatch, record))
        for record in records
    )


def _unnest_entries(records: list[Any], column_spec: Wanted) -> Iterator[Any]:
    """Yield each entry of nested records. A group of defined terms is not itself an entry."""
    for record in records:
        if not isinstance(record, dict):
            yield record
            continue
        languages = [k for k, v in record.items() if len(k) == 2 and type(v) is dict]
        if len(languages) > 1:
            raise BadLine(1, f"its entries are in {', '.join(languages)}. Keep one language")
        lists = {key: value for key, value in record.items() if _is_record_list(value)}
        child_keys = list(filter(_CHILDREN_KEY.fullmatch, lists))
        member_keys = [
            key
            for key in filter(_MEMBERS_KEY.fullmatch, lists)
            if _has_defined_terms(lists[key], column_spec)
        ]
        if not member_keys:
            yield {key: value for key, value in record.items() if key not in child_keys}
        for key in (*member_keys, *child_keys):
            yield from _unnest_entries(lists[key], column_spec)


def _records(records: list[Any], wanted: Wanted) -> pd.DataFrame:
    if all(isinstance(record, list | None) for record in records):
        return pd.DataFrame([row or [] for row in records], dtype=object)
    # A corpus has millions of records, which need no flattening if the text is at the top.
    key = next(iter(wanted.headings(list(_flat(records[0]))) * wanted.prose), None)
    flats = [r if type(r) is dict and type(r.get(key)) is str else _flat(r) for r in records]
    fields = dict(Counter(chain.from_iterable(flats)).most_common(_MAX_FIELDS))
    return pd.DataFrame(flats, columns=list(map(_text, fields)), dtype=object)


def _parsed(text: str, line: int = 1, decode: Callable[[str], Any] = _decode_json_line) -> Any:
    try:
        return decode(text) if text else None
    except json.JSONDecodeError as error:
        raise BadLine(line + error.lineno - 1, f"not valid JSON ({error.msg}). Mend it") from None


def _keeping_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A JSON object in which a key that is typed twice keeps both of its values."""
    record = dict(pairs)
    if len(record) < len(pairs):
        groups: dict[str, list[Any]] = {}
        for key, value in pairs:
            groups.setdefault(key, []).append(value)
        for key, values in groups.items():
            if len(values) > 1:
                record[key] = [item for value in values for item in _listed(value)]
    return record


def _parse_document(text: str, suffix: str) -> Any:
    if suffix in YAML_SUFFIXES:
        from hybridvec_nb.formats.yaml_values import parse_yaml

        return parse_yaml(text, _keeping_repeats)
    decoder = json.JSONDecoder(object_pairs_hook=_keeping_repeats, parse_float=str)
    return _parsed(text, decode=decoder.decode)


def _is_list_of_pairs(value: Any, column_spec: Wanted) -> bool:
    """Return whether `value` is like `[{"jib": "a sail"}, {"keel": "a fin"}]`."""
    if not isinstance(value, list) or not all(type(v) is dict and len(v) == 1 for v in value):
        return False
    keys = {key for item in value for key in item}
    return len(keys) > 1 and not column_spec.prose and not column_spec.headings(list(value[0]))


def _json_tables(value: Any, wanted: Wanted) -> dict[str, list[Any]]:
    """The lists of records or rows in a JSON document, by name."""
    if _is_list_of_pairs(value, wanted):
        value = _keeping_repeats([pair for item in value for pair in item.items()])
        return {"": [{"key": key, "value": item} for key, item in value.items()]}
    if not isinstance(value, dict):
        return {"": _listed(value)}
    keys = [key for key in value if not _METADATA_KEY.fullmatch(key)]
    if len(keys) == 1 and _ENTRIES_KEY.fullmatch(keys[0]) and not wanted.prose:
        content = value[keys[0]]
        is_column = isinstance(content, list) and all(type(v) is list for v in value.values())
        if isinstance(content, dict | list) and not (is_column and len(value) > 1):
            return _json_tables(content, wanted)
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return {"": [value["columns"], *value["data"]]}
    named = [value[key] for key in wanted.headings(list(value))]
    if len(named) in (1, len(value) or 1) and all(isinstance(v, str) for v in named):  # one record
        return {"": [value]}
    shapes = {(type(v), len(v)) if isinstance(v, list | dict) else None for v in value.values()}
    if named and len(shapes) == 1 and None not in shapes:  # a list for each column
        return {"": pd.DataFrame(value, dtype=object).to_dict("records")}
    lists = {k: v for k, v in value.items() if isinstance(v, list) and v and isinstance(v[0], dict)}
    firsts = [list(_flat(records[0])) for records in lists.values()]
    if any(map(wanted.headings, firsts)) or len(firsts) == 1 and len(firsts[0]) > 1:
        return lists
    nested_keys = {key for item in value.values() if isinstance(item, dict) for key in _flat(item)}
    if nested_keys and not wanted.prose and not wanted.has_heading(list(nested_keys)):
        problem = f"its entries have none of the fields {', '.join(wanted.roles)}"
        raise BadLine(1, f"{problem}. Rename them, or remove a level of nesting")
    return {"": [{"key": key, "value": item} for key, item in value.items()]}


def sheets_in(
    source: Any,
    wanted: Wanted,
    encoding: str | None,
    stack: ExitStack,
    used: list[str],
    requested_sheet: str | int | None = None,
    skipped_counts: Counter[str] | None = None,
) -> list[Sheet]:
    """`stack` keeps the file open for their blocks, and `used` gets its encoding.

    A workbook's hidden sheets, except `requested_sheet`, are only added to `skipped_counts`.
    """
    if isinstance(source, pd.DataFrame):
        return [_sheet([source])]
    name, suffix = str(source), get_content_suffix(source)
    file = stack.enter_context(open_binary(source))
    if suffix in (".xlsx", ".xlsm"):
        from hybridvec_nb.formats.workbooks import read_workbook

        counts = Counter[str]() if skipped_counts is None else skipped_counts
        return read_workbook(io.BytesIO(read_whole(file, name)), name, requested_sheet, counts)
    if suffix == ".parquet":
        from pyarrow import parquet

        table = parquet.ParquetFile(file)
        texts = wanted.prose and wanted.headings(table.schema_arrow.names)
        batches = table.iter_batches(2**13, columns=texts or None)
        if not texts and "struct<" in str(table.schema_arrow):
            return [_sheet(_records(batch.to_pylist(), wanted) for batch in batches)]
        return [_sheet(batch.to_pandas(integer_object_nulls=True) for batch in batches)]
    stream = stack.enter_context(text_stream(file, encoding, name, used))
    if suffix in (".json", *YAML_SUFFIXES):
        tables = _json_tables(_parse_document(read_whole(stream, name).rstrip(), suffix), wanted)
        if not wanted.prose:
            tables = {key: list(_unnest_entries(rows, wanted)) for key, rows in tables.items()}
        return [_sheet([_records(rows, wanted)], key) for key, rows in tables.items()]
    if suffix in (".jsonl", ".ndjson"):
        lines, blocks = count(1), iter(lambda: stream.readlines(_BLOCK_CHARACTERS), [])
        batches = ([_parsed(line.strip(), next(lines)) for line in block] for block in blocks)
        return [_sheet(_records(batch, wanted) for batch in batches)]
    return [wanted.likeliest(list(_splits(stream, wanted)))]
