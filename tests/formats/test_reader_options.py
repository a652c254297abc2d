"""Error messages name only the options that the caller has, and those options work."""

import re
import subprocess
import sys

import pandas as pd
import planted
import pytest
from typer.main import get_command

from hybridvec_nb.cli import app
from hybridvec_nb.errors import InputError
from hybridvec_nb.model.matching_input import read_candidates

BILINGUAL = '<urn:x:1> <http://www.w3.org/2004/02/skos/core#prefLabel> "crude"@en, "Rohöl"@de .\n'


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    model = planted.build(None, planted.GLOSSARY)
    model.vectors.provenance["settings"]["language"] = "de"
    path = tmp_path_factory.mktemp("model") / "m.hv"
    model.save(path)
    return path


@pytest.mark.parametrize(
    "command",
    [
        "build -o m.hv --dictionary {}",
        "build -o m.hv --terms {}",
        "build -o m.hv --graph {}",
        "match {model} q.txt -o out.csv --against {}",
        "match {model} {} -o out.csv",
        "terms q.txt -o out.csv --dictionary {}",
    ],
)
def test_messages_name_only_options_of_the_command(hybridvec, tmp_path, model_path, command):
    with pd.ExcelWriter(tmp_path / "g.xlsx") as writer:
        for title in ("One", "Two"):
            pd.DataFrame([["w", "x", 5, 6]] * 2, columns=list("pqrs")).to_excel(
                writer, sheet_name=title, index=False
            )
    (tmp_path / "q.txt").write_text("crude\n")
    message = hybridvec(command.format("g.xlsx", model=model_path))
    assert "which column is which" in message
    for option in re.findall(r"--[a-z-]+", message):
        assert option in get_options(command.split()[0])


def get_options(command_name):
    parameters = get_command(app).commands[command_name].params
    return {option for parameter in parameters for option in parameter.opts}


def test_python_messages_name_no_command_line_option(tmp_path):
    (tmp_path / "g.csv").write_text("p,q,r\nx,y,z\n")
    with pytest.raises(InputError, match=r"with `against=sources.read_glossary\(path, columns="):
        read_candidates(tmp_path / "g.csv")


@pytest.mark.parametrize(("option", "expected"), [("", "rohöl"), ("--language en", "crude")])
def test_match_reads_the_language_of_the_model(hybridvec, tmp_path, model_path, option, expected):
    (tmp_path / "g.ttl").write_text(BILINGUAL, "utf-8")
    (tmp_path / "q.txt").write_text("crude\n")
    assert not hybridvec(
        f"match {model_path} q.txt -o o.csv --against g.ttl --min-score 0 {option}"
    )
    assert pd.read_csv("o.csv")["term"].tolist() == [expected]


def test_terms_reads_the_dictionary_in_the_given_language(hybridvec, tmp_path):
    (tmp_path / "g.ttl").write_text(BILINGUAL.replace("@en", "@xx"), "utf-8")
    (tmp_path / "c.txt").write_text("\n".join(planted.texts()[:100]))
    assert "--language" in hybridvec("terms c.txt -o t.csv --dictionary g.ttl")
    assert not hybridvec("terms c.txt -o t.csv --dictionary g.ttl --language xx")
    terms = pd.read_csv("t.csv")
    assert terms["term"][terms["in_glossary"]].tolist() == ["crude"]


def test_reading_csv_imports_no_library_of_another_format(tmp_path):
    (tmp_path / "g.csv").write_text("term,text\njib,a sail\n")
    script = """
import sys
from hybridvec_nb.model.matching_input import read_candidates, read_queries
read_candidates(sys.argv[1]), read_queries(sys.argv[1])
print(*{"openpyxl", "xlfmt", "rdflib", "obonet", "yaml", "lxml"} & set(sys.modules))
"""
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "g.csv"], text=True)
    assert output.split() == []
