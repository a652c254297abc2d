"""Fine-tuning an encoder on a glossary, apart so that its cached result outlives other edits."""

from pathlib import Path

import numpy as np
import pandas as pd

from hybridvec_nb.model import encoding
from hybridvec_nb.neural.encoder import read_pretrained_weights
from hybridvec_nb.settings.tuning import Tuning

MIN_TRAINING_ENTRIES = 300  # fewer give too few steps to learn from


def can_fine_tune(encoder: str, glossary: pd.DataFrame, settings: Tuning) -> bool:
    """Whether `encoder` is a transformer, and `glossary` has enough to train it on."""
    is_usable = (glossary["definition"] != "") | (glossary["synonyms"].map(len) > 0)
    if not settings.passes or is_usable.sum() < MIN_TRAINING_ENTRIES:
        return False
    return not encoding.read_config(encoder).is_static


def fine_tune_encoder(
    encoder: str,
    glossary: pd.DataFrame,
    settings: Tuning,
    seed: int,
    checkpoint: Path | None = None,
) -> dict[str, np.ndarray]:
    """The parameters that training on `glossary` changed, by name."""
    from hybridvec_nb.field.tuning import tune
    from hybridvec_nb.neural.torch_encoder import load_sentence_transformer

    name_embeddings = encoding.read(glossary["word"].tolist(), encoder).astype(np.float32)
    with encoding.open_encoder_directory(encoder) as directory:
        model = load_sentence_transformer(directory)
    return tune(model, glossary, name_embeddings, settings, seed, checkpoint)


def interpolate_weights(
    encoder: str, trained: dict[str, np.ndarray], fraction: float
) -> dict[str, np.ndarray]:
    """The weights that lie `fraction` of the way from the pretrained ones to `trained`."""
    with encoding.open_encoder_directory(encoder) as directory:
        pretrained = read_pretrained_weights(directory, list(trained))
    return {
        name: (fraction * trained[name] + (1 - fraction) * value).astype(np.float16)
        for name, value in pretrained.items()
    }
