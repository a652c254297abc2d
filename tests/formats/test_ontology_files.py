import pytest
import rdflib

from hybridvec_nb import sources
from hybridvec_nb.errors import InputError

PREFIXES = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix obo: <http://purl.obolibrary.org/obo/> .
@prefix oio: <http://www.geneontology.org/formats/oboInOwl#> .
@prefix : <urn:x:> .
"""
EXPECTED = [
    ["sail", "A sheet of cloth", [], "urn:x:1", []],
    ["jib", "A head sail", ["foresail"], "urn:x:2", ["urn:x:1"]],
]
OWL = """:o a owl:Ontology; rdfs:label "Rigs"; owl:imports :other .
:p a owl:ObjectProperty; rdfs:label "part of" .
:1 a owl:Class; rdfs:label "sail"; rdfs:comment "A sheet of cloth"@en; rdfs:subClassOf owl:Thing .
:2 a owl:Class; rdfs:label "jib"; obo:IAO_0000115 "A head sail"; rdfs:comment "Check this";
   oio:hasExactSynonym "foresail", "rag"; oio:hasBroadSynonym "canvas";
   rdfs:subClassOf :1, [a owl:Restriction] .
[] owl:annotatedSource :2; owl:annotatedTarget "rag"; oio:hasSynonymType :obsolete_synonym .
:3 a owl:Class; rdfs:label "old sail"; owl:deprecated true .
"""
SKOS_XL = """:1 a skos:Concept; skos:prefLabel "sail"@en; skos:scopeNote "A sheet of cloth"@en .
:2 a skos:Concept; xl:prefLabel :label; xl:altLabel [xl:literalForm "foresail"@en];
   skos:definition [rdf:value "A head sail"@en]; skos:broader :1 .
:label a xl:Label; xl:literalForm "jib"@en; rdfs:label "jib"@en .
:group a skos:Collection; skos:prefLabel "sails by position"@en .
"""
TBX_2 = """<?xml version="1.0"?><!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">
<martif type="TBX"><text><body><termEntry id="c1">
<langSet xml:lang="de"><descrip type="definition">Ein Segel</descrip>
  <tig><term>Fock</term></tig></langSet>
<langSet xml:lang="en-GB"><descrip type="definition">A <hi>head</hi> sail</descrip>
  <tig><term>foresail</term></tig>
  <tig><term>rag</term>
    <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></tig>
  <ntig><termGrp><term>jib</term>
    <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></termGrp></ntig>
</langSet></termEntry></body></text></martif>"""
TBX_3 = """<tbx xmlns="urn:iso:std:iso:30042:ed-2" xmlns:b="urn:basic" style="dct"><text><body>
<conceptEntry id="c1"><b:definition>A head sail</b:definition><langSec xml:lang="en">
<termSec><term>jib</term></termSec><termSec><term>foresail</term></termSec>
</langSec></conceptEntry></body></text></tbx>"""
LOOSE_OBO = r"""import: other.obo
synonymtypedef: OLD "a discarded synonym"
[Term]
name: N-{[x]}jib ! a comment
id: X:1
def: "A sail ! {big}\, cut flat." [Taken from URL:http\://example.org/?a=1, ISBN: 12]

xref: Boat Register:12
exact_synonym: "foresail" []
synonym: "rag" EXACT OLD []
synonym: "canvas" []
is_a: X:0 {is_inferred=true} ! sail
[Term]
id: X:2
name: old sail
[Instance]
id: X:7
name: Cutty Sark
[Term]
id: X:1
synonym: "headsail" EXACT
[Term]
id: X:2
is_obsolete: true
"""


def read_rows(path, text, **options):
    path.write_text(text, "utf-8")
    return sources.read_glossary(path, **options).to_numpy().tolist()


@pytest.mark.parametrize("turtle", [OWL, SKOS_XL], ids=["owl", "skos-xl"])
@pytest.mark.parametrize(
    ("syntax", "suffix"),
    [("turtle", "ttl"), ("turtle", "owl"), ("xml", "owl"), ("nt", "nt"), ("json-ld", "jsonld")],
)
def test_rdf_reads_alike_in_every_syntax(tmp_path, turtle, syntax, suffix):
    text = rdflib.Graph().parse(data=PREFIXES + turtle).serialize(format=syntax)
    assert read_rows(tmp_path / f"g.{suffix}", text) == EXPECTED


def test_rdf_counts_what_it_skips(tmp_path, heard):
    read_rows(tmp_path / "g.ttl", PREFIXES + OWL)
    for count in ("as files: 1", "individuals: 2", "obsolete terms: 1", "EXACT: 1", "synonyms: 1"):
        assert count in heard[0]


def test_relative_ids_do_not_hold_the_working_directory(tmp_path):
    text = '<#c1> skos:prefLabel "sail" . <c2> skos:prefLabel "jib"; skos:broader <#c1> .'
    rows = read_rows(tmp_path / "g.ttl", PREFIXES + text)
    assert [row[3:] for row in rows] == [["#c1", []], ["c2", ["#c1"]]]


def test_only_language_of_a_file_is_read_whichever_is_requested(tmp_path):
    text = PREFIXES + ':1 skos:prefLabel "Segel"@de .'
    assert read_rows(tmp_path / "g.ttl", text, language="en")[0][0] == "segel"


def test_json_ld_context_outside_the_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="context.jsonld is not in the file"):
        read_rows(tmp_path / "g.jsonld", '{"@context": ["context.jsonld"], "@id": "x"}')


@pytest.mark.parametrize(("name", "text"), [("g.xml", TBX_2), ("g.tbx", TBX_3)], ids=["v2", "v3"])
def test_tbx(tmp_path, name, text):
    rows = read_rows(tmp_path / name, text, language="en")
    assert rows == [["jib", "A head sail", ["foresail"], "c1", []]]


def test_tbx_with_two_languages_needs_one_selected(tmp_path):
    with pytest.raises(InputError, match="de, en.*`language=`"):
        read_rows(tmp_path / "g.tbx", TBX_2)
    rows = read_rows(tmp_path / "g.tbx", TBX_2, language="de")
    assert rows == [["fock", "Ein Segel", [], "c1", []]]


def test_loose_obo_is_read_and_merged_by_id(tmp_path, heard):
    assert read_rows(tmp_path / "g.obo", LOOSE_OBO) == [
        ["n-{[x]}jib", "A sail ! {big}, cut flat.", ["headsail", "foresail"], "X:1", ["X:0"]]
    ]
    for count in ("as files: 1", "instances: 1", "obsolete terms: 1", "EXACT: 1", "synonyms: 1"):
        assert count in heard[0]
