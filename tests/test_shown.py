import pytest

from experiments import shown
from hybridvec_nb.errors import InputError
from hybridvec_nb.study import load_study

WORDS = ["los", "PARIS", "Paris", "new york"]


@pytest.mark.parametrize(
    ("typed", "found"),
    [("Los", "los"), ("paris", "Paris"), ("PARIS", "PARIS"), ("New_York", "new york")],
)
def test_a_typed_word_is_found_by_its_key(typed, found):
    assert shown.word(typed, WORDS, "ocean", pytest.fail) == found


def test_only_the_example_is_replaced_and_the_page_says_so():
    said = []
    assert shown.word("ocean", WORDS, "ocean", said.append) == "los"
    assert "“los” is shown in its place" in said[0]
    with pytest.raises(InputError, match="'sea' is not among these 4 words"):
        shown.word("sea", WORDS, "ocean", said.append)


def test_sources_go_by_the_names_that_the_study_gives():
    own = load_study("quick", data={"pretrained": "a/v.txt"}, thesaurus={"published": "a/dt.tsv"})
    assert (shown.pretrained(own.data), shown.thesaurus(own)) == ("v.txt", "dt.tsv")
    assert shown.pretrained(load_study("quick").data) == "GloVe"
