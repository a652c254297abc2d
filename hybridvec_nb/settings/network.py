"""How a graph, and WordNet, become vectors. The compiled kernels trust these bounds."""

from typing import Literal

from pydantic import Field

from hybridvec_nb.settings import Section


class Settings(Section):
    """For any graph. The recipe for a thesaurus is in the profiles."""

    neighbours: int = Field(
        0,
        ge=0,
        le=2**31,
        description="Closest neighbours that each word keeps. 0 embeds the graph as it is.",
    )
    decay: float = Field(
        1.0,
        ge=0,
        le=8,
        description="A kept edge's weight is divided by (its rank + 1) to this power.",
    )
    p: float = Field(
        1.0, ge=1e-6, le=1e6, description="node2vec: a high p discourages stepping straight back."
    )
    q: float = Field(
        1.0, ge=1e-6, le=1e6, description="node2vec: a high q keeps a walk near where it was."
    )
    walks: int = Field(10, gt=0, le=10_000, description="Walks from each word.")
    length: int = Field(
        80,
        gt=1,
        le=10_000,
        description="Words in a walk. LINE draws walks x length edges for each word.",
    )
    window: int = Field(
        10, gt=0, le=10_000, description="Most steps between a word and its context."
    )
    dim: int = Field(128, gt=1, le=4096, description="Dimensions of every network embedding.")
    negatives: int = Field(5, gt=0, le=1000, description="Negative samples for each pair.")
    rate: float = Field(
        0.025, ge=1e-6, le=0.25, description="First learning rate. It falls linearly."
    )
    add_context: bool = Field(
        False, description="Add each word's context vector to its own, and centre the sums."
    )
    smoothing: float | None = Field(
        None,
        ge=0,
        le=1,
        description="How far a node's vector turns toward those two and three steps away. 0 is "
        "plain node2vec. None chooses by how few of the graph's edges lie in triangles.",
    )
    line_order: Literal["first", "second", "both"] = Field(
        "both", description="The proximity that LINE keeps, for `d2v-l`."
    )
    engine: Literal["numba", "node2vec"] = Field(
        "numba", description="`node2vec` is the reference package, for small graphs only."
    )
    wordnet_walks: int = Field(10, gt=0, le=10_000, description="WN2V: walks from each word.")
    gloss_weight: float = Field(
        0.25,
        ge=0,
        le=100,
        description="WN2V: weight of a link to a word of the gloss, where a relation has 1.",
    )


class Call(Section):
    """What an embedder is given beside its settings."""

    method: Literal["node2vec", "deepwalk", "line"] = "node2vec"
    threads: int = Field(default=1, gt=0, le=4096)
    seed: int = Field(default=0, ge=0, lt=2**32)
