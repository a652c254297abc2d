"""The tokenizer and the rule for keys."""

import random

import pytest

from hybridvec_nb.core.text import BOUNDARY, Tokenizer, fold, term_key, tokenize

TERMS = ["C++", "C#", ".NET", "__init__", "CO₂", "tip-speed", "P/E", "R&D", "IL-6", "5-HT2A"]
TERMS += ["U.S.", "=SUM(A1)", "IT", "WHO", "{{x}}", "Crohn’s disease", "max_length", "A+"]
TERMS += ["$x$ and $y^$", "<script>alert(1)</script>", "Node.js"]
WITH_TERMS = Tokenizer(map(term_key, TERMS))


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(Cats), dogs... and_mice!", "cats dogs and_mice"),
        ("The U.S. bank’s 1,250.50 don't", "the u.s. bank 's 1,250.50 don't"),
        ("well-known\u00a0<script>", "well known script"),
        ("Straße ÜBER u\u0308ber Sil\xadbe", "straße über über silbe"),
        ("L'eau qu'il boit", "l' eau qu' il boit"),
        ("हिन्दी भाषा। தமிழ்", "हिन्दी भाषा தமிழ்"),
        ("كَتَبَ، می\u200cروم", "كَتَبَ می\u200cروم"),
        ("Ὁ ΛΌΓΟΣ, м'ясо", "ὁ λόγος м'ясо"),
    ],
)
def test_words_of_several_languages(text, tokens):
    assert tokenize(text) == tokens.split()


def test_phrases_stay_whole_longest_first_and_stop_at_punctuation():
    split = Tokenizer(
        map(term_key, ["Crude oil", "crude_oil futures", "mark-to-market", "S&P 500", "oil"])
    )
    assert split("Crude  oil futures, crude-oil; crude, oil") == [
        "crude oil futures",
        "crude oil",
        "crude",
        "oil",
    ]
    assert split("mark to market the S&P 500.") == ["mark-to-market", "the", "s&p 500"]


@pytest.mark.parametrize(
    ("typed", "folded", "key"),
    [
        (" New_York\xa0 City", "new york city", "new york city"),
        ("__init__", "__init__", "__init__"),
        ("CO₂", "co2", "co2"),
        ("Crohn’s", "crohn's", "crohn's"),
        ("Java™", "java", "java"),
        ("WHO ", "who", "WHO"),
        ("IL\u20116", "il-6", "il-6"),
        ("INFLATION", "inflation", "inflation"),
    ],
)
def test_keys(typed, folded, key):
    assert (fold(typed), term_key(typed)) == (folded, key) == (fold(key), term_key(key))


@pytest.mark.parametrize("term", TERMS)
@pytest.mark.parametrize("frame", ["see {} now", "see ({}), now", "see “{}”. Now"])
def test_a_term_is_found_as_it_is_typed(term, frame):
    assert WITH_TERMS(frame.format(term)) == ["see", term_key(term), "now"]
    assert Tokenizer([term])(frame.format(term)) == ["see", term, "now"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("C and c++11, C + +", "c|and|c++|11|c"),
        ("It rose. Net at example.net...net", "it|rose|net|at|example|net|net"),
        ("Who said it? WHO's IT", "who|said|it|WHO|'s|IT"),
        ("tip speed, tip–speed, tip - speed", "tip-speed|tip-speed|tip|speed"),
        ("R & D, r d, p e", "r&d|r|d|p|e"),
        ("self.__init__() init", "self|__init__|init"),
        ("CO2 and Crohn's Disease", "co2|and|crohn's disease"),
        ("a+b, a node. JS", "a|b|a|node|js"),
        ("max_length_limit", "max_length_limit"),
    ],
)
def test_a_term_meets_its_own_uses_and_no_others(text, tokens):
    assert WITH_TERMS(text) == tokens.split("|")


def test_terms_among_a_parsers_words():
    words = ["IT", "uses", "C", "#", "and", ".NET", ".", "Net", "tip", "speed", "\n", "it"]
    assert list(WITH_TERMS.phrase_spans(words)) == [
        (0, 1, "IT"),
        (2, 4, "c#"),
        (5, 6, ".net"),
        (8, 10, "tip-speed"),
    ]


@pytest.mark.parametrize("seed", range(30))
def test_fast_encoding_gives_the_same_tokens(seed):
    rng = random.Random(seed)
    pieces = [*"abCabAB   \n\xa0,.-_+&é1Σ₂’\u0301\xa8™", "'s"]

    def text(longest):
        return "".join(rng.choices(pieces, k=rng.randrange(longest)))

    passages = [text(60) for _ in range(30)]
    split = Tokenizer(["a b", "a b c", "b-a", "a.a", *(text(5) for _ in range(40))][: seed * 2])
    encoded = split.encode(passages)
    decoded = [None if i == BOUNDARY else encoded.vocabulary[i] for i in encoded.ids]
    assert decoded == [token for text in passages for token in [*split(text), None]]
