"""Readers for test sets, published or the user's own. Each gives the form of `Benchmark.items`.

`reading` is the table reader's `columns`, `sheet` and `encoding`.
"""

import json
from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import Any

import numpy as np
import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, existing_file, format_suffix
from hybridvec_nb.formats.columns import Role
from hybridvec_nb.formats.decoding import read_text
from hybridvec_nb.formats.tables import COMMON_OPTIONS, Table

_POS = {"n": "n", "noun": "n", "v": "v", "verb": "v", "r": "r", "adv": "r", "adverb": "r"}
_POS |= dict.fromkeys(("a", "j", "adj", "adjective"), "a")
_POS_ROLE = Role("pos part_of_speech", optional=True)
_RATINGS = "score similarity relatedness sim SimLex999 human_mean human gold mean mean_rating"
_PAIR_ROLES = {
    "word1": Role("word1 w1 term1 first word_a left source word term snomed_label_1"),
    "word2": Role("word2 w2 term2 second word_b right target word term snomed_label_2"),
    "rating": Role(f"rating {_RATINGS} average value", number=True),
    "pos": _POS_ROLE,
}
_CHOICE = "choice# choice@ choice option# option@ option distractor# distractor@ distractor @"
_CHOICES = {
    f"choice{n}": Role(_CHOICE.replace("#", str(n)).replace("@", letter), optional=n > 1)
    for n, letter in enumerate(ascii_lowercase[:8], 1)
}


def _read(
    path: PathLike, roles: dict[str, Role], noun: str, reading: dict[str, Any]
) -> pd.DataFrame:
    table = Table(path, roles, **(COMMON_OPTIONS | reading))
    rows = table.frame()
    blank = (rows[table.wanted.required] == "").any(axis=1)
    table.left_out["rows with no word"] += int(blank.sum())
    table.note(notes.counted(int((~blank).sum()), noun))
    return rows[~blank].copy()


def _with_pos(table: pd.DataFrame, tagged: Sequence[str]) -> pd.DataFrame:
    """Fill `pos` from its column, or from endings such as MEN's `sun-n` if every word has one."""
    if all(table[column].str.fullmatch(r".+-[nvjar]").all() for column in tagged):
        tags = table[list(tagged)].map(lambda word: word[-1])
        table["pos"] = tags.iloc[:, 0].where(tags.nunique(axis=1) == 1, "")
        words = list(table.filter(regex=r"^word\d+$"))
        table[words] = table[words].replace(r"-[nvjar]$", "", regex=True)
    table["pos"] = table["pos"].str.lower().map(_POS).fillna("") if "pos" in table else ""
    return table.reset_index(drop=True)


def read_pairs(path: PathLike, **reading: Any) -> pd.DataFrame:
    """Two words and a rating in each row, and optionally their part of speech."""
    table = _read(path, _PAIR_ROLES, "pair", reading)
    for line in table.index[~np.isfinite(table["rating"])]:
        raise InputError(f"{path}, line {line}: the rating is no number. Mend or remove the row.")
    if len(table) < 3 or table["rating"].nunique() < 2:
        raise InputError(f"{path} can't be scored: give 3 or more pairs whose ratings differ.")
    return _with_pos(table, ["word1", "word2"])[list(_PAIR_ROLES)]


def read_categories(path: PathLike, **reading: Any) -> pd.DataFrame:
    """A word and its category in each row, or ESSLLI's R data frame of nouns."""
    if format_suffix(path) == ".rda":
        import rdata

        (nouns,) = rdata.read_rda(existing_file(path)).values()
        words = [str(word).removesuffix("_N") for word in nouns["word"]]
        return pd.DataFrame({"word1": words, "category": [str(name) for name in nouns["class"]]})
    roles = {  # the published files pad their categories with rows that have no word
        "word1": Role("word term item concept name", blank=True),
        "category": Role("category class label group topic type"),
    }
    table = _read(path, roles, "word", reading).reset_index(drop=True)
    table["category"] = table["category"].str.lower()
    if not 2 <= table["category"].nunique() < len(table):
        raise InputError(
            f"{path} has {table['category'].nunique()} categories for {len(table)} words. Give 2 "
            "or more categories with several words each, under the header `word,category`."
        )
    return table


def _questions(rows: list[tuple[list[str], int, str]], path: PathLike) -> pd.DataFrame:
    """From each question's words, the place of its answer, and its part of speech."""
    if not rows:
        raise InputError(f"{path} holds no questions. See docs/evaluation.md for the format.")
    words, answers, pos = zip(*rows, strict=True)
    table = pd.DataFrame([{f"word{n}": w for n, w in enumerate(row, 1)} for row in words])
    return table.fillna("").assign(answer=answers, pos=pos)


def read_synonyms(path: PathLike, **reading: Any) -> pd.DataFrame:
    """`question | answer | choice | ...`, as TOEFL and ESL come, or a table with such columns.

    The choices may repeat the answer; if they do, the answer may be given as its letter.
    """
    roles = {
        "question": Role("question word stem target"),
        "answer": Role("answer correct correct_answer synonym"),
        **_CHOICES,
        "pos": _POS_ROLE,
    }
    table = _read(path, roles, "question", reading)
    by_letter = table["answer"].str.fullmatch("[a-hA-H]").all()
    rows = []
    for line, row in zip(table.index, table.to_dict("records"), strict=True):
        choices, answer = [row[role] for role in _CHOICES if row.get(role)], row["answer"]
        if by_letter:
            answer = row.get(f"choice{ascii_lowercase.index(answer.lower()) + 1}")
        others = [choice for choice in dict.fromkeys(choices) if choice != answer]
        if not answer or not others:
            raise InputError(f"{path}, line {line}: give the answer and at least one other choice.")
        rows.append(([row["question"], answer, *others], 0, row.get("pos", "")))
    return _with_pos(_questions(rows, path), ["word1"])


def _numbered_lines(path: PathLike, encoding: str | None) -> list[tuple[int, str]]:
    lines = enumerate(map(str.strip, read_text(path, encoding).split("\n")), 1)
    return [(number, line) for number, line in lines if not line.startswith("#")]


def _analogy_question(stem: Any, choices: Any, answer: Any, pos: str) -> tuple[list[str], int, str]:
    word_pairs = [stem, *choices]
    if not all(
        isinstance(pair, list) and list(map(type, pair)) == [str, str] for pair in word_pairs
    ):
        raise ValueError("the stem and each choice must be two words")
    if len(choices) < 2 or type(answer) is not int or not 0 <= answer < len(choices):
        raise ValueError("the answer must name one of 2 or more choices")
    if not all(stem + choices[answer]):
        raise ValueError("the stem or the right choice is blank")
    return [word.strip() for pair in word_pairs for word in pair], answer, _POS.get(pos, "")


def _json_question(block: list[str]) -> tuple[list[str], int, str]:
    record = json.loads(block[0])
    if not isinstance(record, dict) or not {"stem", "choice", "answer"} <= record.keys():
        raise ValueError("a question needs `stem`, `choice` and `answer` (from 0)")
    pos = str(record.get("pos", "")).lower()
    return _analogy_question(record["stem"], record["choice"], record["answer"], pos)


def _sat_question(block: list[str]) -> tuple[list[str], int, str]:
    if len(block) < 5 or len(block[-1]) != 1:
        raise ValueError("a block is a source line, the stem, the choices and the answer's letter")
    stem, *choices = (line.split() for line in block[1:-1])
    offered = [["", ""] if pair[:2] == ["no", "choice"] else pair[:2] for pair in choices]
    pos = "n" if [tags.lower() for tags in stem[2:]] == ["n:n"] else ""
    return _analogy_question(stem[:2], offered, ascii_lowercase.find(block[-1].lower()), pos)


def read_analogy_choices(path: PathLike, **reading: Any) -> pd.DataFrame:
    """SAT's blocks between blank lines, or JSON lines with `stem`, `choice` and `answer`."""
    lines = _numbered_lines(path, reading.get("encoding"))
    is_json = next((line for _, line in lines if line), "").startswith("{")
    paragraphs = (list(block) for filled, block in groupby(lines, lambda x: bool(x[1])) if filled)
    blocks = ([line] for line in lines if line[1]) if is_json else paragraphs
    parse = _json_question if is_json else _sat_question
    rows = []
    for block in blocks:
        try:
            rows.append(parse([line for _, line in block]))
        except (ValueError, TypeError) as error:
            raise InputError(
                f"{path}, line {block[0][0]}: {error}. See docs/evaluation.md for the format."
            ) from error
    notes.read(path, notes.counted(len(rows), "question"))
    return _questions(rows, path)


def read_analogies(path: PathLike, **reading: Any) -> pd.DataFrame:
    """Four words in a row, a : b :: c : d. In Google's format, `: name` starts each section."""
    roles = [f"word{n}" for n in range(1, 5)]
    lines = _numbered_lines(path, reading.get("encoding")) if format_suffix(path) == ".txt" else []
    if not any(line.startswith(":") for _, line in lines):
        ends = {role: Role(f"{role} {letter}") for role, letter in zip(roles, "abcd", strict=True)}
        section_role = Role("section category", optional=True)
        table = _read(path, ends | {"section": section_role}, "question", reading)
        return table.reindex(columns=[*roles, "section"], fill_value="").reset_index(drop=True)
    rows, section = [], ""
    for number, line in lines:
        if line.startswith(":"):
            section = line[1:].strip()
        elif len(words := line.split()) == 4:
            rows.append([*words, section])
        elif words:
            raise InputError(
                f"{path}, line {number}: {line[:80]!r} is not four words. "
                "Write a phrase as new_york."
            )
    if not rows:
        raise InputError(f"{path} holds no questions. Give four words on each line.")
    notes.read(path, notes.counted(len(rows), "question"))
    return pd.DataFrame(rows, columns=[*roles, "section"])
