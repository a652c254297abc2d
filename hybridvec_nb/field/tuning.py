"""Teaching a sentence encoder a field's glossary.

This is the HybridVec paper's consistency between a word and its definition, on a modern encoder:
each name must pick out its own definition, and its own synonym, among those of similar terms.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from hybridvec_nb.core.linalg import principal_axes, row_batches
from hybridvec_nb.neural import training
from hybridvec_nb.settings.tuning import Tuning

SCALE = 20.0
_CHECKED_SHARE = 0.02


def _pairs(glossary: pd.DataFrame, random: np.random.Generator) -> pd.DataFrame:
    """For one pass: `entry`, a `name` of it, and a `text` that says the same."""
    rows = []
    columns = glossary[["word", "synonyms", "definition"]].itertuples(index=False)
    for entry, (word, synonyms, definition) in enumerate(columns):
        names = [word, *synonyms]
        order = random.permutation(len(names))
        if definition:
            rows.append(("definition", entry, names[order[0]], definition))
        if len(synonyms):
            rows.append(("synonym", entry, names[order[-1]], names[order[-2]]))
    return pd.DataFrame(rows, columns=["kind", "entry", "name", "text"])


def similar_together(
    points: np.ndarray, size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Groups of at most `size` rows that lie close, by halving along the line between two."""
    pending, groups = [np.arange(len(points))], []
    while pending:
        rows = pending.pop()
        if len(rows) <= size:
            groups.append(rows)
            continue
        some = points[random.choice(rows, min(len(rows), 32), replace=False)]
        some = some - some.mean(axis=0)
        line = some.T @ principal_axes(some @ some.T, 1)[:, 0]
        pending += np.array_split(rows[np.argsort(points[rows] @ line)], 2)
    return groups


def tune(
    model: Any,
    glossary: pd.DataFrame,
    name_embeddings: np.ndarray,
    settings: Tuning,
    seed: int = 0,
    checkpoint: Path | None = None,
) -> dict[str, np.ndarray]:
    """Train `model` in place, and return the weights that changed.

    `name_embeddings` has a row for each row of `glossary`. Similar terms share a batch.
    """
    random, batches = np.random.default_rng(seed), []
    for _ in range(settings.passes):
        for _, pairs in _pairs(glossary, random).groupby("kind"):
            points = name_embeddings[pairs["entry"]]
            groups = similar_together(points, settings.batch_terms, random)
            batches += [pairs.iloc[rows] for rows in groups]
    batches = [batches[at] for at in random.permutation(len(batches))[: settings.max_batches]]
    terms = glossary["word"].factorize()[0]

    def read(texts: list[str]) -> Tensor:
        # Long and short texts go apart, so that little time goes on padding.
        order, parts = np.argsort([len(text) for text in texts]), []
        for some in row_batches(len(texts), 32):
            cut = {"padding": True, "truncation": True, "max_length": settings.max_tokens}
            given = model.tokenizer([texts[at] for at in order[some]], return_tensors="pt", **cut)
            parts.append(model(dict(given.to(model.device)))["sentence_embedding"])
        return torch.nn.functional.normalize(torch.cat(parts)[np.argsort(order)].float())

    def loss(rows: np.ndarray, done: float) -> tuple[int, dict[str, Tensor]]:
        batch = batches[rows[0]]
        scores = SCALE * read(batch["name"].tolist()) @ read(batch["text"].tolist()).T
        term = training.tensor(terms[batch["entry"]])
        own = torch.arange(len(batch), device=scores.device)
        # Another sense of the same term is no wrong answer.
        scores = scores.float().masked_fill((term[:, None] == term) & (own[:, None] != own), -1e4)
        both = (torch.nn.functional.cross_entropy(side, own) for side in (scores, scores.T))
        accuracy = (scores.argmax(1) == own).float().mean()
        return len(batch), {"loss": sum(both, torch.zeros(())) / 2, "accuracy": accuracy}

    for module in model.modules():  # one pass can't overfit, and dropout takes a third of the time
        if isinstance(module, torch.nn.Dropout):
            module.p = 0
    # The table of word pieces is half of the weights, and a glossary would reach few of its rows.
    model[0].auto_model.get_input_embeddings().requires_grad_(False)
    model[0].auto_model.set_attn_implementation("eager")  # the fused one's backward pass is slow
    checked = np.arange(len(batches)) < max(1, _CHECKED_SHARE * len(batches))
    lengths = np.ones(len(batches), int)
    loop = settings.loop()
    training.fit(model, loss, lengths, checked, loop, seed, checkpoint, "Learning the glossary")
    changed = ((name, value) for name, value in model.named_parameters() if value.requires_grad)
    return {name: value.astype(np.float16) for name, value in training.arrays(changed).items()}
