"""Read the concepts of a SKOS or SKOS-XL thesaurus and the classes of an OWL ontology."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Any

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace
from rdflib.term import Node

from hybridvec_nb.errors import InputError
from hybridvec_nb.formats.concepts import (
    Concept,
    LanguageChoice,
    get_primary_language,
    is_discouraged_synonym_type,
    select_language,
)

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
_OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")
# Relative IRIs resolve against this, and lose it again. The default is the working directory.
_BASE_DIRECTORY = "http://relative.invalid/"
_BASE = f"{_BASE_DIRECTORY}document.invalid"
# The first of these that a concept has is used.
_LABELS = (SKOS.prefLabel, _XL.prefLabel, RDFS.label)
_DEFINITIONS = (
    *(SKOS.definition, _OBO.IAO_0000115, _OBO_IN_OWL.hasDefinition, SKOS.scopeNote),
    *(DCTERMS.description, DC.description, RDFS.comment),
)
_SYNONYMS = (SKOS.altLabel, _XL.altLabel, _OBO_IN_OWL.hasExactSynonym, _OBO.IAO_0000118)
_SKIPPED_NAMES = {
    "hidden labels": (SKOS.hiddenLabel, _XL.hiddenLabel),
    "synonyms that are not EXACT": tuple(
        _OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Related", "Narrow", "Broad")
    ),
}
_CONCEPT_TYPES = {SKOS.Concept, OWL.Class, RDFS.Class, OWL.DeprecatedClass}
_OTHER_TYPES = {
    *(SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, _XL.Label, OWL.Ontology),
    *(RDF.Property, OWL.ObjectProperty, OWL.DatatypeProperty, OWL.AnnotationProperty),
}


def _reject_remote_context(record: dict[str, Any]) -> dict[str, Any]:
    """rdflib would download a JSON-LD context that is given by its address."""
    contexts = [record.get("@context"), record.get("@import")]
    while contexts:
        context = contexts.pop()
        if isinstance(context, list):
            contexts += context
        elif isinstance(context, str):
            raise ValueError(f"its context {context} is not in the file; convert it to Turtle")
    return record


def _get_literals(graph: Graph, subject: Node, predicates: Iterable[Node]) -> list[Literal]:
    """Return the texts of `predicates`, also where they are held by a label or note node."""
    values = []
    for predicate in predicates:
        for value in graph.objects(subject, predicate):
            if isinstance(value, Literal):
                values.append(value)
            else:
                for content in (_XL.literalForm, RDF.value, RDFS.label):
                    if texts := list(graph.objects(value, content)):
                        values += [text for text in texts if isinstance(text, Literal)]
                        break
    return values


def _get_texts(graph: Graph, subject: Node, predicates: Iterable[Node], language: str) -> list[str]:
    """Return the texts in `language` and then the untagged ones, each group sorted."""
    literals = _get_literals(graph, subject, predicates)
    literals.sort(key=lambda text: (not text.language, text.language or "", str(text)))
    return [str(text) for text in literals if get_primary_language(text.language) in ("", language)]


def _get_first_texts(
    graph: Graph, subject: Node, predicates: Iterable[Node], language: str
) -> list[str]:
    groups = (_get_texts(graph, subject, [predicate], language) for predicate in predicates)
    return next(filter(None, groups), [])


def _get_languages(graph: Graph, nodes: list[Node], predicates: Iterable[Node]) -> list[set[str]]:
    return [
        {get_primary_language(text.language) for text in _get_literals(graph, node, predicates)}
        for node in nodes
    ]


def _get_id(node: Node) -> str:
    if isinstance(node, BNode):
        return ""
    return str(node).removeprefix(_BASE).removeprefix(_BASE_DIRECTORY)


def _find_concepts(graph: Graph, skipped_counts: Counter[str]) -> list[Node]:
    labelled = {subject for label in _LABELS for subject in graph.subjects(label)}
    typed = {subject for kind in _CONCEPT_TYPES for subject in graph.subjects(RDF.type, kind)}
    notes = {node for predicate in _DEFINITIONS for node in graph.objects(None, predicate)}
    skipped_counts["concepts with no label"] += sum(
        not isinstance(node, BNode) for node in typed - labelled
    )
    concepts = []
    for node in labelled - notes:
        types = set(graph.objects(node, RDF.type))
        has_skos_label = any((node, label, None) in graph for label in _LABELS[:2])
        has_parent = (node, RDFS.subClassOf, None) in graph or (node, SKOS.broader, None) in graph
        is_concept = has_skos_label or has_parent or not typed
        if node in typed or (is_concept and not types & _OTHER_TYPES):
            concepts.append(node)
        else:
            skipped_counts["schemes, collections, properties and individuals"] += 1
    # A blank node's name changes with each parse, so it cannot decide the order.
    return sorted(
        concepts,
        key=lambda node: (_get_id(node), sorted(map(str, _get_literals(graph, node, _LABELS)))),
    )


def _is_obsolete(graph: Graph, node: Node) -> bool:
    flags = {str(flag).lower() for flag in graph.objects(node, OWL.deprecated)}
    return bool(flags & {"true", "1"}) or (node, RDF.type, OWL.DeprecatedClass) in graph


def _find_discouraged_synonyms(graph: Graph) -> set[tuple[Any, str]]:
    """Return (concept, text) for each synonym whose annotated type is obsolete or ambiguous."""
    synonyms = set()
    for axiom, kind in graph.subject_objects(_OBO_IN_OWL.hasSynonymType):
        description = f"{_get_id(kind)} {graph.value(kind, RDFS.label)}"
        if is_discouraged_synonym_type(description):
            text = str(graph.value(axiom, OWL.annotatedTarget))
            synonyms.add((graph.value(axiom, OWL.annotatedSource), text))
    return synonyms


def read_rdf(
    content: bytes | str,
    syntax: str,
    name: object,
    choice: LanguageChoice,
    skipped_counts: Counter[str],
) -> tuple[list[Concept], str]:
    """Return the concepts of `content` and the language read. `syntax` is rdflib's format name.

    Whatever is omitted is added to `skipped_counts`. Imports are never fetched. Raises
    `InputError`, naming the file `name`, if there is no concept or the language is ambiguous.
    """
    if syntax == "json-ld":
        json.loads(content, object_hook=_reject_remote_context)
    graph = Graph().parse(data=content, format=syntax, publicID=_BASE)
    skipped_counts["imported ontologies, which must be given as files"] += len(
        set(graph.objects(None, OWL.imports))
    )
    if not (nodes := _find_concepts(graph, skipped_counts)):
        raise InputError(f"{name} has no concept or class with a skos:prefLabel or rdfs:label.")
    language = select_language(_get_languages(graph, nodes, _LABELS), choice, name)
    language = language or select_language(_get_languages(graph, nodes, _DEFINITIONS), choice, name)
    discouraged = _find_discouraged_synonyms(graph)
    concepts = []
    for node in nodes:
        if _is_obsolete(graph, node):
            skipped_counts["obsolete terms"] += 1
            continue
        if not (names := _get_first_texts(graph, node, _LABELS, language)):
            skipped_counts["concepts in other languages"] += 1
            continue
        for synonym in _get_texts(graph, node, _SYNONYMS, language):
            if (node, synonym) in discouraged:
                skipped_counts["obsolete or ambiguous synonyms"] += 1
            else:
                names.append(synonym)
        for kind, predicates in _SKIPPED_NAMES.items():
            skipped_counts[kind] += len(_get_texts(graph, node, predicates, language))
        parents = {*graph.objects(node, SKOS.broader), *graph.subjects(SKOS.narrower, node)}
        parents |= set(graph.objects(node, RDFS.subClassOf)) - {OWL.Thing}
        broader = sorted(filter(None, map(_get_id, parents)))
        definitions = _get_first_texts(graph, node, _DEFINITIONS, language)
        if not definitions and _get_literals(graph, node, _DEFINITIONS):
            skipped_counts["definitions in other languages"] += 1
        concepts.append(Concept(names, definitions, _get_id(node), broader))
    return concepts, language
