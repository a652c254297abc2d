"""Network embedding: DeepWalk, node2vec and LINE on any graph, and WN2V on WordNet."""

from hybridvec_nb.network.embedding import embed, random_walks
from hybridvec_nb.network.weighting import sharpen
from hybridvec_nb.network.wordnet import sense_graph, wn2v

__all__ = ["embed", "random_walks", "sense_graph", "sharpen", "wn2v"]
