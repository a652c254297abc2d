"""The material of the two worked examples. `share` keeps an even part of it."""

import zlib
from pathlib import Path
from xml.etree import ElementTree

import fastobo
import numpy as np
import pandas as pd

from hybridvec_nb import evaluation, notes, sources
from hybridvec_nb.cache import cached
from hybridvec_nb.core.text import fold
from hybridvec_nb.formats.decoding import read_text
from hybridvec_nb.shipped import shipped
from hybridvec_nb.sources import corpora

ABSTRACTS = ("bc5cdr-train", "bc5cdr-dev", "ncbi-disease-train")
ONTOLOGIES = ("hpo", "disease-ontology")


def medical_texts() -> pd.Series:
    """MedQuAD's distinct answers, then the abstracts of BC5CDR and the NCBI disease corpus."""
    found = [
        answer.text
        for file in sorted(sources.path("medquad").rglob("*.xml"))
        for answer in ElementTree.parse(file).iter("Answer")
    ]
    for name in ABSTRACTS:
        lines = read_text(sources.path(name)).splitlines()
        found += [line.partition("|a|")[2] for line in lines]
    return pd.Series(list(dict.fromkeys(text for text in found if text and text.strip())))


def lay_wording() -> pd.DataFrame:
    """The `id`, `text` and `scope` of each synonym that HPO marks as a layperson's."""
    return cached(_lay_wording, sources.path("hpo"))


def _lay_wording(hpo: Path) -> pd.DataFrame:
    rows = [
        (str(frame.id), clause.synonym.desc, clause.synonym.scope)
        for frame in fastobo.iter(str(hpo), threads=1)
        for clause in frame
        if clause.raw_tag() == "synonym" and str(clause.synonym.type) == "layperson"
    ]
    return pd.DataFrame(rows, columns=["id", "text", "scope"])


def part_of(term_id: str) -> str:
    return "dev" if zlib.crc32(term_id.encode()) % 3 == 0 else "test"


def medicine(share: float = 1.0) -> dict[str, pd.Series | pd.DataFrame]:
    """The glossary lacks the lay wording, which is kept back to test matching with."""
    with notes.muted():
        glossary = sources.read_glossary([sources.path(name) for name in ONTOLOGIES])
    lay = {(key, fold(text)) for key, text in lay_wording()[["id", "text"]].to_numpy()}
    glossary["synonyms"] = [
        [name for name in names if (key, fold(name)) not in lay]
        for key, names in glossary[["id", "synonyms"]].to_numpy()
    ]
    step = round(1 / share)
    return {"corpus": medical_texts()[::step], "dictionary": glossary[::step]}


def medical_tests(most: int | None = None) -> dict[str, evaluation.Benchmark]:
    """The test parts of the rated sets that can be had, each cut to the `most` pairs by chance."""
    found = evaluation.load_benchmarks(f"{name}-test" for name in evaluation.MEDICAL)[0]
    return {
        name: pairs.where(np.random.default_rng(0).permutation(len(pairs)) < (most or len(pairs)))
        for name, pairs in found.items()
    }


def finance(share: float = 1.0) -> dict[str, object]:
    """Reuters news of 1987, and a short model-written glossary."""
    glossary = shipped("data/examples") / "finance_glossary.csv"
    return {"corpus": corpora.reuters()["text"][:: round(1 / share)], "dictionary": glossary}
