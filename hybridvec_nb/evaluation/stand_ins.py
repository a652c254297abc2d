"""A four-choice synonym test drawn from WordNet, to stand in for TOEFL and ESL."""

import random

import pandas as pd

QUESTIONS = 600


def wordnet_synonyms(senses: pd.DataFrame, count: int = QUESTIONS, seed: int = 0) -> pd.DataFrame:
    """Questions in the form of `Benchmark.items`, from WordNet's table of senses.

    A question and its answer are single words that share their first sense, which SemCor attests
    for both. The other choices are such words too, of the same part of speech, and share no sense
    with the question.
    """
    plain = senses["word"].str.fullmatch("[a-z]{3,}") & (senses["spelling"] == senses["word"])
    first = senses[plain & (senses["rank"] == 0) & (senses["count"] > 0)][["word", "sense", "pos"]]
    links = first.merge(first, on=["sense", "pos"], suffixes=("", "_answer"))
    # A common beginning marks a spelling variant, or the word itself.
    links = links[links["word"].str[:4] != links["word_answer"].str[:4]]
    pools = {pos: sorted(set(group["word"])) for pos, group in links.groupby("pos")}
    senses_of: dict[str, set[str]] = {word: set() for word in links["word"]}
    linked = senses[senses["word"].isin(senses_of)]
    for word, sense in zip(linked["word"], linked["sense"], strict=True):
        senses_of[word].add(sense)

    draw = random.Random(seed)
    candidates = sorted(zip(links["word"], links["word_answer"], links["pos"], strict=True))
    draw.shuffle(candidates)
    questions, used = [], set()
    for word, answer, pos in candidates:
        drawn = draw.sample(pools[pos], min(12, len(pools[pos])))
        choices = [other for other in drawn if senses_of[word].isdisjoint(senses_of[other])][:3]
        if word in used or answer in used or len(choices) < 3:
            continue
        used |= {word, answer}
        choices.insert(place := draw.randrange(4), answer)
        questions.append([word, *choices, place, pos])
        if len(questions) == count:
            break
    return pd.DataFrame(questions, columns=[*(f"word{n}" for n in range(1, 6)), "answer", "pos"])
