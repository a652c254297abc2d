"""WordNet's database files as three tables."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from hybridvec_nb.formats.decoding import open_text

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_RELATIONS = {
    "!": "antonym",
    "@": "hypernym",
    "@i": "instance_hypernym",
    "~": "hyponym",
    "~i": "instance_hyponym",
    "#m": "member_holonym",
    "#s": "substance_holonym",
    "#p": "part_holonym",
    "%m": "member_meronym",
    "%s": "substance_meronym",
    "%p": "part_meronym",
    "=": "attribute",
    "+": "derivation",
    ";c": "topic",
    "-c": "topic_member",
    ";r": "region",
    "-r": "region_member",
    ";u": "usage",
    "-u": "usage_member",
    "*": "entailment",
    ">": "cause",
    "^": "also_see",
    "$": "verb_group",
    "&": "similar",
    "<": "participle",
    "\\": "pertainym",
}
_ADJECTIVE_POSITION = re.compile(r"\((a|p|ip)\)$")
_FIRST_EXAMPLE = re.compile(r'[;:,]\s*(?:e\.g\.,?\s*)?"')


@dataclass(frozen=True)
class WordNet:
    senses: pd.DataFrame  # word, sense, pos, definition, examples, rank, count, spelling
    relations: pd.DataFrame  # source, target, relation, source_word, target_word
    exceptions: pd.DataFrame  # form, lemma, pos: the irregular inflections


def _lines(path: Path) -> list[str]:
    with open_text(path) as stream:
        return [line for line in stream if not line.startswith(" ")]  # the licence is indented


def _usage(folder: Path) -> dict[tuple[str, str], tuple[int, int]]:
    """By word and synset: the sense's rank, and how often SemCor tags it."""
    usage = {}
    for line in _lines(folder / "index.sense"):
        key, offset, number, count = line.split()
        word, _, kind = key.partition("%")
        sense = "nvara"[int(kind[0]) - 1] + offset
        usage[word.replace("_", " "), sense] = (int(number) - 1, int(count))
    return usage


def read_wordnet(folder: Path) -> WordNet:
    usage = _usage(folder)
    senses, pointers, exceptions = [], [], []
    members: dict[str, list[str]] = {}
    for pos, name in _FILES.items():
        for line in _lines(folder / f"data.{name}"):
            data, _, gloss = line.partition(" | ")
            fields = data.split()
            sense, end = pos + fields[0], 4 + 2 * int(fields[3], 16)
            spellings = [_ADJECTIVE_POSITION.sub("", w).replace("_", " ") for w in fields[4:end:2]]
            members[sense] = ["", *(spelling.lower() for spelling in spellings)]
            definition = _FIRST_EXAMPLE.split(gloss, maxsplit=1)[0]
            examples = "; ".join(re.findall(r'"([^"]+)"', gloss[len(definition) :]))
            for word, spelling in zip(members[sense][1:], spellings, strict=True):
                rank, count = usage.get((word, sense), (0, 0))
                senses.append(
                    (word, sense, pos, definition.strip(" ;\n"), examples, rank, count, spelling)
                )
            for at in range(end + 1, end + 1 + 4 * int(fields[end]), 4):
                symbol, offset, target_pos, words = fields[at : at + 4]
                target = target_pos.replace("s", "a") + offset
                pointers.append((sense, target, _RELATIONS[symbol], *divmod(int(words, 16), 256)))
        for line in _lines(folder / f"{name}.exc"):
            form, *lemmas = (word.replace("_", " ") for word in line.split())
            exceptions += [(form, lemma, pos) for lemma in lemmas]
    relations = [(s, t, kind, members[s][i], members[t][j]) for s, t, kind, i, j in pointers]
    columns = ["word", "sense", "pos", "definition", "examples", "rank", "count", "spelling"]
    ordered = pd.DataFrame(senses, columns=columns).drop_duplicates(["word", "sense"])
    return WordNet(
        ordered.sort_values(["word", "rank"], kind="stable", ignore_index=True),
        pd.DataFrame(
            relations, columns=["source", "target", "relation", "source_word", "target_word"]
        ),
        pd.DataFrame(exceptions, columns=["form", "lemma", "pos"]),
    )
