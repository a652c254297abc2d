"""Synonyms for a search engine: a sheet of pairs to review, and Solr's file from it."""

from hybridvec_nb.model.synonyms.finding import find
from hybridvec_nb.model.synonyms.names import Names
from hybridvec_nb.model.synonyms.solr import write_solr

__all__ = ["Names", "find", "write_solr"]
