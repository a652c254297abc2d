"""One side of the node2vec benchmark: from an edge file to vectors.

Usage: node2vec_sides.py SIDE EDGES OUT.npz WALKS P Q THREADS. Prints its seconds after imports.
"""

import sys
import time

import numpy as np

LENGTH, WINDOW, NEGATIVES, DIM = 80, 10, 5, 128


def hybridvec():
    from hybridvec_nb import network, sources

    def run(path, walks, p, q, threads):
        vectors = network.embed(
            sources.read_edges(path),
            p=p,
            q=q,
            walks=walks,
            length=LENGTH,
            window=WINDOW,
            dim=DIM,
            negatives=NEGATIVES,
            threads=threads,
        )
        return vectors.words, vectors.matrix

    return run


def fastnode2vec():
    from fastnode2vec import Graph, Node2Vec

    def run(path, walks, p, q, threads):
        with open(path, encoding="utf-8") as lines:
            edges = ((a, b, float(weight)) for a, b, weight in map(str.split, lines))
            graph = Graph(edges, directed=False, weighted=True, verbose=False)
        model = Node2Vec(graph, DIM, LENGTH, WINDOW, p, q, workers=threads, negative=NEGATIVES)
        model.train(epochs=walks, verbose=False)  # its epoch is one walk from each node
        return model.wv.index_to_key, model.wv.vectors

    return run


def pecanpy():
    from pecanpy.pecanpy import SparseOTF

    def run(path, walks, p, q, threads):
        graph = SparseOTF(p=p, q=q, workers=threads)
        graph.read_edg(path, weighted=True, directed=False)
        # It counts steps and not nodes, and takes gensim's default of five negatives.
        return graph.nodes, graph.embed(DIM, walks, LENGTH - 1, WINDOW, epochs=1)

    return run


def grape():
    from ensmallen import Graph, models

    def run(path, walks, p, q, threads):
        graph = Graph.from_csv(
            edge_path=path,
            edge_list_separator="\t",
            edge_list_header=False,
            sources_column_number=0,
            destinations_column_number=1,
            weights_column_number=2,
            directed=False,
        )
        model = models.SkipGram(
            embedding_size=DIM,
            window_size=WINDOW,
            number_of_negative_samples=NEGATIVES,
            walk_length=LENGTH,
            return_weight=1 / p,
            explore_weight=1 / q,
            iterations=walks,
            epochs=1,
            verbose=False,
        )
        return graph.get_node_names(), model.fit_transform(graph)[0]

    return run


SIDES = {side.__name__: side for side in (hybridvec, grape, fastnode2vec, pecanpy)}

if __name__ == "__main__":
    side, edges, out, walks, p, q, threads = sys.argv[1:]
    run = SIDES[side]()
    start = time.perf_counter()
    words, matrix = run(edges, int(walks), float(p), float(q), int(threads))
    np.savez(out, words=np.array(words, dtype=str), matrix=matrix)
    print(time.perf_counter() - start)
