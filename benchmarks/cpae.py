"""One CPAE epoch over WordNet's single-word entries: our loop against a plain one.

Both train the same network, of the published shape, on the same entries and threads. The plain loop
is float32 with batches of 32. It too sorts by length, so it wastes nothing on padding. Our time
includes tokenising, building the network and the held-out pass; the plain loop's does not.
"""

import argparse
import os
import time

import numpy as np
import pandas as pd
import torch

from hybridvec_nb import definitions, sources
from hybridvec_nb.definitions.examples import make_examples
from hybridvec_nb.definitions.networks import BagAutoencoder
from hybridvec_nb.fusion.clean import clean
from hybridvec_nb.neural import layers, training
from hybridvec_nb.neural.device import has_bfloat16, select_device
from hybridvec_nb.settings.definitions import Autoencoder

SETTINGS = Autoencoder(
    senses="joined", pooling="last", hidden=300, tied=False, epochs=1, held_out=0.005
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--words", type=int, help="only the most frequent so many entries")
    options = parser.parse_args()
    os.environ["HYBRIDVEC_THREADS"] = str(options.threads)

    glove, senses = sources.vectors("glove"), sources.wordnet().senses
    dictionary = senses[~senses["word"].str.contains(" ")]
    dictionary = definitions.frequent_first(dictionary, glove, options.words)
    pretrained = clean(glove)

    start = time.perf_counter()
    model = definitions.train(dictionary, SETTINGS, pretrained)
    our_seconds = time.perf_counter() - start

    glosses = definitions.read_glosses(dictionary)
    examples = make_examples(glosses, model.vocabulary, SETTINGS)
    tokens, held = examples.tokens, pd.Index(glosses.words).isin(model.held_out)
    headwords = pd.Index(model.vocabulary).get_indexer(glosses.words).clip(min=0)

    def loss(network, rows):
        pooling = tokens.padded(rows, examples.pooling)
        batch = tokens.padded(rows), tokens.lengths[rows], pooling, headwords[rows]
        return network.losses(*map(training.tensor, batch), 1.0)["loss"]

    plain = BagAutoencoder(model.weights["embed.weight"], True, SETTINGS)
    plain.bias.data = layers.unigram_bias(tokens.ids, plain.outputs)
    plain.to(select_device())
    optimiser = torch.optim.Adam([p for p in plain.parameters() if p.requires_grad], lr=3e-4)
    by_length = np.flatnonzero(~held)[np.argsort(tokens.lengths[~held], kind="stable")]
    start = time.perf_counter()
    for first in np.random.default_rng(0).permutation(np.arange(0, len(by_length), 32)):
        optimiser.zero_grad()
        loss(plain, by_length[first : first + 32]).backward()
        torch.nn.utils.clip_grad_norm_(plain.parameters(), 5.0)
        optimiser.step()
    plain_seconds = time.perf_counter() - start

    with torch.no_grad():
        losses = [loss(net, np.flatnonzero(held)).item() for net in (plain, model.network)]
    precision = "bfloat16" if has_bfloat16() else "float32"
    print(
        f"{len(glosses.words):,} entries, {len(tokens.ids):,} tokens, {options.threads} threads\n"
    )
    print("| Loop | Seconds | Held-out loss |\n| --- | --- | --- |")
    print(f"| Plain: float32, batch 32 | {plain_seconds:.1f} | {losses[0]:.2f} |")
    print(f"| HybridVec: {precision}, token batches | {our_seconds:.1f} | {losses[1]:.2f} |")
    print(f"\n{plain_seconds / our_seconds:.1f} times as fast.")


if __name__ == "__main__":
    main()
