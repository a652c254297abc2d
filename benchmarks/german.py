"""A build from German text alone, beside the vectors that it starts from. It fetches 1 GB."""

import hybridvec_nb as hv
from hybridvec_nb import sources
from hybridvec_nb.sources import corpora

TEST_SETS = ["gur350", "simlex999-de", "ws353-de"]

if __name__ == "__main__":
    model = hv.build(corpora.europarl("german"))
    spacy_vectors = hv.Vectors.load(sources.path("de_core_news_lg"))
    scores = hv.evaluate({"build": model, "de_core_news_lg": spacy_vectors}, TEST_SETS)
    print(scores.pivot_table("score", "vectors", "benchmark", sort=False).round(3))
    for term in model.terms["term"].head(10):
        print(f"{term}: {', '.join(model.neighbours(term, 6)['word'])}")
