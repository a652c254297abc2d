"""Fit the weights of `match`, and write them to model/matching_weights.toml.

The queries are the development third of HPO's lay wording, WordNet's other names for a sense, and
its descriptions of diseases, against glossaries and bare lists of several sizes. Some have slips,
and each is also asked without its term.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

import hybridvec_nb as hv
from hybridvec_nb import sources
from hybridvec_nb.model.matching_clues import clues
from hybridvec_nb.model.matching_scores import WEIGHTS_FILE, sure_part, with_gaps

sys.path.append(str(Path(__file__).parents[1] / "notebooks"))
from experiments import fields, matching

LEFT_OUT = 0.35  # the weight of a query without its term, beside 1 with it
HIDDEN, PENALTY, STEPS = 10, 1.5e-3, 120
SPREAD = 0.1  # in cosine, of what counts as one subject
RANDOM = np.random.default_rng(0)


def cases(model, glossary, queries):
    """For each query: its clues, which of their entries is right, and a weight."""
    names = glossary[["id", "word"]].sample(min(len(glossary), len(queries) // 4), random_state=0)
    names = names.rename(columns={"word": "text"})
    slips = names.assign(text=[matching.mistyped(name, RANDOM) for name in names["text"]])
    queries = pd.concat([queries, slips, names[::2]])
    index = model._matcher.index(glossary)
    found = model._matcher.search(index, queries["text"].tolist())
    for key, asked in zip(queries["id"], found, strict=True):
        right = index.ids[asked.entries] == key
        yield clues(index, asked), right, 1
        others = clues(index, replace(asked, entries=asked.entries[~right]))
        if not others["same"].any():
            yield others, right[~right], LEFT_OUT


def some_of(points, glossary, queries, size):
    """That many entries on one subject, as a real glossary's are. Half at most have a query."""
    is_asked = glossary["id"].isin(queries["id"]).to_numpy()
    nearness = points @ points[RANDOM.choice(np.flatnonzero(is_asked))]
    order = np.argsort(-nearness - RANDOM.normal(0, SPREAD, len(points)))
    wanted = order[is_asked[order]][: min(size // 2, 200)]
    others = order[~np.isin(order, wanted)][: size - len(wanted)]
    asked = queries[queries["id"].isin(glossary["id"].iloc[wanted])]
    return glossary.iloc[[*wanted, *others]], asked


def wordnet_nouns():
    senses = sources.wordnet().senses.query("pos == 'n' and rank <= 1")
    senses = senses[senses["word"].str.fullmatch("[a-z ]{3,}")].rename(columns={"sense": "id"})
    is_first = ~senses.duplicated("id")
    glossary = senses[is_first].assign(synonyms=[[]] * is_first.sum())
    return glossary, senses[~is_first].rename(columns={"word": "text"})[["id", "text"]]


def described(glossary):
    """The entries whose term has one sense in WordNet, with its definition there as a query."""
    senses = sources.wordnet().senses.query("pos == 'n'").drop_duplicates("word", keep=False)
    glossary = glossary.drop_duplicates("word").assign(id=lambda rows: rows["word"])
    known = senses[senses["word"].isin(glossary["word"])]
    return glossary, pd.DataFrame({"id": known["word"], "text": known["definition"]})


def small_glossaries(model, glossary, queries):
    points = model.without_encoders().encode(glossary["word"] + ": " + glossary["definition"])
    for size in (*range(3, 15), *range(30, 42), *range(100, 104), 200, 201, 1000, 1001):
        chosen, asked = some_of(points, glossary, queries, size)
        bare = chosen.assign(definition="", synonyms=[[]] * size, broader=[[]] * size)
        yield from cases(model, bare if size % 2 else chosen, asked)


def as_tensors(found, names):
    """[case, entry, input]; each entry's sure part; the right choice, the last being none."""
    most = max(len(right) for _, right, _ in found)
    inputs, sure = np.zeros((len(found), most, 2 * len(names))), np.full((len(found), most), -1e4)
    for at, (values, right, _) in enumerate(found):
        inputs[at, : len(right)], sure[at, : len(right)] = (
            with_gaps(values, names),
            sure_part(values),
        )
    choices = [right.argmax() if right.any() else most for _, right, _ in found]
    return torch.tensor(inputs).float(), torch.tensor(sure).float(), torch.tensor(choices)


def fit(found, names=None):
    """As `scorer` reads them. The inputs are standardised, so that one penalty suits them all."""
    names = names or list(found[0][0])
    inputs, sure, choices = as_tensors(found, names)
    shares = torch.tensor([share for *_, share in found])
    mean, spread = inputs[sure >= 0].mean(0), inputs[sure >= 0].std(0) + 0.02
    inputs = (inputs - mean) / spread
    torch.manual_seed(0)
    first, second = torch.nn.Linear(len(mean), 1 + HIDDEN), torch.nn.Linear(HIDDEN, 1, bias=False)
    weights = [*first.parameters(), second.weight]
    optimiser = torch.optim.LBFGS(weights, max_iter=STEPS, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        units = first(inputs)
        sums = sure + units[..., 0] + second(units[..., 1:].tanh())[..., 0]
        with_none = torch.nn.functional.pad(sums, (0, 1))
        errors = torch.nn.functional.cross_entropy(with_none, choices, reduction="none")
        size = first.weight.square().sum() + second.weight.square().sum()
        (cost := errors @ shares / shares.sum() + PENALTY * size).backward()
        return cost

    optimiser.step(loss)
    scaled = first.weight / spread
    parts = {"first": scaled, "offsets": first.bias - scaled @ mean, "second": second.weight[0]}
    rounded = {name: part.detach().double().round(decimals=3) for name, part in parts.items()}
    return {"clues": names} | {name: part.tolist() for name, part in rounded.items()}


def every_case(medical, general):
    terms = matching.hpo_terms(medical)
    lay, nouns = matching.lay_queries(terms, "dev"), wordnet_nouns()
    diseases = described(medical.field.glossary.query("id.str.startswith('DOID')"))
    untrained = replace(medical, field=replace(medical.field, tuned={}))
    general = replace(general, maps=medical.maps)  # `match` takes only the encoder's name from them
    found = {"trained": [*cases(medical, terms, lay)]}
    points = medical.without_encoders().encode(terms["word"])
    found["trained"] += cases(medical, *some_of(points, terms, lay, 400))
    found["encoder"] = [
        *small_glossaries(untrained, terms, lay),
        *small_glossaries(general, *nouns),
    ]
    found["encoder"] += [*small_glossaries(general, *diseases)] * 2  # as much as both other kinds
    medical, general = medical.without_encoders(), general.without_encoders()
    found["table"] = [*cases(medical, terms, lay), *small_glossaries(general, *nouns)]
    found["table"] += small_glossaries(general, *diseases)
    return found


def write(fitted):
    lines = ["# Written by benchmarks/fit_matching.py."]
    for kind, parts in fitted.items():
        lines += [f"\n[{kind}]", *(f"{name} = {json.dumps(part)}" for name, part in parts.items())]
    WEIGHTS_FILE.write_text("\n".join(lines).replace("], [", "],\n  [") + "\n")


if __name__ == "__main__":
    every = every_case(hv.build(**fields.medicine()), hv.build())
    write({kind: fit(found) for kind, found in every.items()})
