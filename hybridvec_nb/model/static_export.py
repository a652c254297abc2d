"""Writing a model as a folder that model2vec and sentence-transformers load."""

import json
from contextlib import ExitStack

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import save_file

from hybridvec_nb import notes
from hybridvec_nb.core.vectors import report_private_words
from hybridvec_nb.errors import InputError
from hybridvec_nb.files import PathLike, atomic_path
from hybridvec_nb.model import privacy
from hybridvec_nb.model.data import ModelData
from hybridvec_nb.model.selection import check_general_words
from hybridvec_nb.model.static import NORMALIZER, Static
from hybridvec_nb.outputs import OwnedFolder

FILES = ("model.safetensors", "tokenizer.json", "modules.json", "config.json")
_MODULES = [
    {"idx": 0, "name": "0", "path": ".", "type": "sentence_transformers.models.StaticEmbedding"},
    {
        "idx": 1,
        "name": "1",
        "path": "1_Normalize",
        "type": "sentence_transformers.models.Normalize",
    },
]


def export(
    model: ModelData,
    folder: PathLike,
    general_words: int | None,
    overwrite: bool,
    include_private: bool,
) -> None:
    owned = OwnedFolder(folder, overwrite)
    owned.check(FILES)
    check_general_words(general_words)
    public = model if include_private else privacy.remove_private_data(model)
    report_private_words(len(model.vectors) - len(public.vectors))
    static = Static.from_model(public, general_words)
    tokens, dim = static.tokenizer.get_vocab_size(), static.vectors.dim
    if tokens == 1:
        raise InputError("No word would be left to export. Keep more general words.")
    static.tokenizer.normalizer = NORMALIZER
    config = {"model_type": "model2vec", "hidden_dim": dim, "normalize": True, "max_length": None}
    texts = static.tokenizer.to_str(), json.dumps(_MODULES, indent=1), json.dumps(config, indent=1)
    with ExitStack() as stack:  # no file takes its place until all are written
        table, *others = [stack.enter_context(atomic_path(owned.folder / name)) for name in FILES]
        for file, text in zip(others, texts, strict=True):
            file.write_text(text, "utf-8")
        table.touch()
        mode = table.stat().st_mode
        try:
            # The weights are in the rows, since not every reader takes them from elsewhere.
            save_file({"embeddings": static.table(np.arange(tokens))}, table)
        except SafetensorError as error:
            raise OSError(error) from error
        table.chmod(mode)  # safetensors makes it private
    owned.adopt(FILES)
    size = sum((owned.folder / name).stat().st_size for name in FILES)
    notes.say(
        f"Wrote {tokens:,} tokens x {dim} to {owned.folder.absolute().name}: "
        f"{size / 1e6:,.1f} MB. Left out: "
        f"{len(static.vectors) - tokens + 1:,} of the table's entries (general phrases, "
        "punctuation, twins in spelling, and any words past the limit)."
    )
    if acronyms := sorted(word for word in static.shadowed if word.isupper() and word[1:]):
        notes.say(
            f"The export ignores capitals, so it reads {notes.counted(len(acronyms), 'acronym')} "
            f"as ordinary words, such as {', '.join(acronyms[:5])}.",
            warning=True,
        )
