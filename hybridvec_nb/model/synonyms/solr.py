"""A reviewed sheet as the synonym file that Solr, Elasticsearch and OpenSearch read."""

import re
from collections import defaultdict
from itertools import permutations

import pandas as pd
import regex

from hybridvec_nb import files, notes, outputs
from hybridvec_nb.core.text import is_word
from hybridvec_nb.errors import InputError, suggestion
from hybridvec_nb.files import PathLike
from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.tables import Table
from hybridvec_nb.model.synonyms.finding import EQUIVALENT, KINDS, STATED_SCORE

_ROLES = {name: Role(blank=True, prose=True) for name in ("term", "candidate", "kind")} | {
    "keep": Role("accept accepted approve approved include ok", optional=True, named_only=True)
}
_YES, _NO = ("yes", "y", "x", "true", "1", "1.0", "ok", "keep"), ("no", "n", "false", "0", "0.0")
_SPECIAL = re.compile(r"[\\,]|=(?=>)|^#")
# Lucene's standard tokenizer drops these, so that `c++` becomes `c` and `.net` becomes `net`.
_DROPPED_SYMBOL = regex.compile(r"[\p{S}\p{No}#%*@§]|(?<!\S)[-.](?=\w)|(?<=\w)-(?![\w-])")
_MAX_SYMBOL_LENGTH = 2

type Pair = tuple[str, str]


def _check_cells(cells: pd.Series, allowed: tuple[str, ...], table: Table) -> None:
    for line, cell in cells[~cells.isin(["", *allowed])].items():
        problem = f"{cells.name} can't be {cell!r}. {suggestion(cell, allowed)}"
        raise InputError(f"{table.name}, line {line}: {problem}")


def _wanted(frame: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The rows whose kind makes them equivalent, unless a `keep` column says otherwise."""
    kinds = frame["kind"].str.lower().str.replace(r"[\s_-]+", " ", regex=True)
    kinds = kinds.replace({f"{kind}s": kind for kind in KINDS})
    _check_cells(kinds, KINDS, table)
    reasons = ("rows of kind " + kinds).mask(kinds == "", "rows with no kind")
    reasons = reasons.mask(kinds.isin(EQUIVALENT), "")
    if "keep" in frame:
        marks = frame["keep"].str.lower()
        _check_cells(marks, _YES + _NO, table)
        is_yes, is_no = marks.isin(_YES), marks.isin(_NO)
        for line in frame.index[is_yes & (reasons != "")]:
            raise InputError(
                f"{table.name}, line {line}: it is marked to keep, but its kind stays out of the "
                "file. Change its kind to synonym, or take the mark away."
            )
        # Some tick the good rows and some strike out the bad. With both, a blank is not yet read.
        reasons = reasons.mask(is_no | (~is_yes & is_yes.any()), "rows not marked to keep")
    table.left_out.update(reasons[reasons != ""])
    return frame[reasons == ""]


def _find_case_sensitive_names(pairs: list[Pair]) -> set[str]:
    """Return the names, such as `mW` and `MW`, that lower-casing would merge with another."""
    partners = defaultdict[str, set[str]](set)
    for term, candidate in pairs:
        partners[term].add(candidate.lower())
        partners[candidate].add(term.lower())
    spellings = defaultdict[str, list[str]](list)
    for name in partners:
        spellings[name.lower()].append(name)
    return {
        name
        for names in spellings.values()
        for name, other in permutations(names, 2)
        if partners[name].isdisjoint(partners[other]) and not _is_capitalised_word(name, other)
    }


def _is_capitalised_word(first: str, second: str) -> bool:
    """Return whether the names are `Bank` and `bank`, as a spreadsheet may type one word."""
    is_symbol = len(first) <= _MAX_SYMBOL_LENGTH
    return not is_symbol and all(name[1:].islower() for name in (first, second))


def _drop_symbol_pairs(pairs: list[Pair], table: Table) -> list[Pair]:
    """Drop and count the pairs whose names the standard analyzer would turn into other words."""
    case_sensitive_names = _find_case_sensitive_names(pairs)
    kept_pairs = []
    for pair in pairs:
        if any(map(_DROPPED_SYMBOL.search, pair)):
            table.left_out["pairs with a symbol that the standard tokenizer drops"] += 1
        elif not case_sensitive_names.isdisjoint(pair):
            table.left_out["pairs with a name that only its case tells from another"] += 1
        else:
            kept_pairs.append(pair)
    if len(kept_pairs) < len(pairs):
        table.details.append("--keep-symbols or keep_symbols=True keeps pairs with symbols")
    return kept_pairs


def _drop_inferred_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """Drop and count the equivalent pairs that rest on the vectors alone."""
    if not {"kind", "score"} <= set(frame):
        return frame
    scores = pd.to_numeric(frame["score"], errors="coerce")
    is_inferred = (scores < STATED_SCORE) & frame["kind"].isin(EQUIVALENT)
    if "keep" in frame:
        is_inferred &= ~frame["keep"].astype(str).str.strip().str.lower().isin(_YES + _NO)
    if is_inferred.any():
        notes.say(
            f"Left out {notes.counted(int(is_inferred.sum()), 'inferred pair')}, which may be "
            "wrong. To include pairs that you have reviewed, use --from SHEET or reviewed=True.",
            warning=True,
        )
    return frame[~is_inferred]


def _read_review(
    review: PathLike | pd.DataFrame, sheet: str | None, encoding: str | None, keep_symbols: bool
) -> list[Pair]:
    """Each pair to treat as one, once. What is left out is counted in a note."""
    option = "the headings term, candidate and kind"
    table = Table(review, _ROLES, None, sheet, encoding, option, sheet_option="--sheet")
    names = _wanted(table.frame(), table)[["term", "candidate"]]
    if not isinstance(review, pd.DataFrame):
        names = names.replace(re.compile(files.FORMULA_ESCAPE), "", regex=True)
    pairs: dict[frozenset[str], Pair] = {}
    for cells in names.to_numpy():
        term, candidate = (" ".join(cell.split()) for cell in cells)
        if not (is_word(term) and is_word(candidate)):  # Lucene would refuse the whole file
            table.left_out["rows that lack a word on one side"] += 1
        elif term == candidate or frozenset((term, candidate)) in pairs:
            table.left_out["repeated pairs"] += 1
        else:
            pairs[frozenset((term, candidate))] = term, candidate
    kept_pairs = list(pairs.values())
    if not keep_symbols:
        kept_pairs = _drop_symbol_pairs(kept_pairs, table)
    table.note(notes.counted(len(kept_pairs), "pair"))
    return kept_pairs


def write_solr(
    review: PathLike | pd.DataFrame,
    path: PathLike,
    overwrite: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    reviewed: bool = False,
    keep_symbols: bool = False,
) -> int:
    """Write the equivalent pairs of `review` to `path` in Solr's format, and return their number.

    `review` is the path of a reviewed sheet, or a DataFrame from `model.synonyms()`. A DataFrame
    gives only its stated pairs, whose score is 1, unless `reviewed` is set or `keep` marks the
    pair. Pairs that the standard tokenizer and lower-casing would corrupt, such as `c++, cpp`,
    are left out unless `keep_symbols` is set. Whatever is left out is counted in a note.

    Each pair has its own line. Lucene does not chain lines, so two senses of a word stay apart.
    Raises InputError for an unknown kind, and for a `path` that must not be replaced.
    """
    outputs.check_output(path, [] if isinstance(review, pd.DataFrame) else [review], overwrite)
    if isinstance(review, pd.DataFrame) and not reviewed:
        review = _drop_inferred_rows(review)
    is_empty = isinstance(review, pd.DataFrame) and review.empty
    pairs = [] if is_empty else _read_review(review, sheet, encoding, keep_symbols)
    lines = (", ".join(_SPECIAL.sub(r"\\\g<0>", name) for name in pair) for pair in pairs)
    with outputs.writing(path, None, overwrite) as file:
        files.write_text("".join(f"{line}\n" for line in lines), file)
    return len(pairs)
