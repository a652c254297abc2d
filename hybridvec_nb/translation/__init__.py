"""Word vectors as the source embeddings of a translator."""

from hybridvec_nb.translation.translator import (
    TranslationModel,
    source_words,
    split,
    train,
    translate,
)

__all__ = ["TranslationModel", "source_words", "split", "train", "translate"]
