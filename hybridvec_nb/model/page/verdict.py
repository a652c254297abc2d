"""Whether a build beat its rivals on the user's own material, in plain words."""

from dataclasses import dataclass

import pandas as pd

from hybridvec_nb import notes
from hybridvec_nb.evaluation.bootstrap import mean_estimate

Evidence = dict[str, pd.DataFrame]
OURS, GENERAL, ENCODER = "this build", "general vectors", "plain encoder"
BETTER, WORSE, LEVEL = "better", "worse", "no clear difference"
FEWEST_DEFINED = 40  # a build hides a quarter of a glossary, and tests no fewer than ten terms
_OWN = "own "  # starts the name of each of the user's test sets
_DID = {BETTER: "beat", WORSE: "did worse than", LEVEL: "could not be told from"}


@dataclass(frozen=True)
class Contest:
    """The build against one rival in one test, with a paired 95% interval on its lead."""

    test: str
    items: int
    rival: str
    ours: float
    theirs: float
    low: float
    high: float

    @property
    def result(self) -> str:
        return BETTER if self.low > 0 else WORSE if self.high < 0 else LEVEL


def hidden_ranks(evidence: Evidence) -> pd.DataFrame:
    """A column for the build and one for each rival; empty if nothing was hidden."""
    table = evidence.get("held-out", pd.DataFrame())
    return table.drop(columns=["term", "among"], errors="ignore")


def on_test_sets(evidence: Evidence, general: bool) -> list[Contest]:
    """On the published sets of general English, or on the user's own."""
    return [
        Contest(name, row["items"], GENERAL, row["after"], row["before"], row["low"], row["high"])
        for row in evidence.get("benchmarks", pd.DataFrame()).to_dict("records")
        if (name := row["benchmark"]).startswith(_OWN) != general
    ]


def on_own_material(evidence: Evidence) -> list[Contest]:
    scores = 1 / hidden_ranks(evidence).astype(float)
    hidden = [
        Contest(
            "hidden definitions",
            len(scores),
            rival,
            scores[OURS].mean(),
            scores[rival].mean(),
            *mean_estimate((scores[OURS] - scores[rival]).to_numpy()).interval,
        )
        for rival in scores.columns.drop(OURS, errors="ignore")
    ]
    return hidden + on_test_sets(evidence, general=False)


def _against(rival: str, results: list[str]) -> str:
    if not results:
        return f"It was not tested against the {rival}."
    if len(set(results)) == 1:
        return f"It {_DID[results[0]]} the {rival}."
    counts = [f"{kind} in {results.count(kind)}" for kind in _DID if kind in results]
    return f"Against the {rival}, of {len(results)} tests: {', '.join(counts)}."


def answer(contests: list[Contest]) -> tuple[str, str]:
    """To "did the build help?": a word or two, and the reason."""
    scored = [contest for contest in contests if pd.notna(contest.low)]
    if not scored:
        cause = (
            "Your test sets could not be scored" if contests else "There was nothing to test with"
        )
        return "Not tested.", f"{cause}, so nothing here shows that this build is better."
    results = {contest.result for contest in scored}
    if BETTER in results:
        word = "Yes." if results == {BETTER} else "In part."
    else:
        word = "No." if WORSE in results else "Not measurably."
    rivals = dict.fromkeys([GENERAL, ENCODER, *(contest.rival for contest in scored)])
    by_rival = {name: [c.result for c in scored if c.rival == name] for name in rivals}
    if len(results) == 1 and all(by_rival.values()):
        (result,) = results
        joint = " or the " if result == LEVEL else " and the "
        return word, f"It {_DID[result]} the {joint.join(rivals)}."
    said = [_against(name, found) for name, found in by_rival.items()]
    return word, " ".join(said)


def how_to_test(evidence: Evidence, glossary: pd.DataFrame) -> str:
    """What would give a test; "" if there was one."""
    if any(pd.notna(contest.low) for contest in on_own_material(evidence)):
        return ""
    defined = glossary["word"][glossary["definition"] != ""].nunique()
    return (
        f"To get a test, give a glossary that defines at least {FEWEST_DEFINED} terms (this build "
        f"had {notes.counted(defined, 'term')} defined), or name a file of rated word pairs under "
        "[domain.test_sets] in study.toml."
    )
