import pytest

from hybridvec_nb import evaluation
from hybridvec_nb.errors import InputError, Unavailable

SAT = """# a comment

Source: model-written
cub bear n:n
kitten cat n:n
no choice x:x
hot cold a:a
a

Source: model-written
run fast v:r
wheel car n:n
shout loudly v:r
b
"""


@pytest.fixture
def read(tmp_path):
    def read_text(kind, text, name="own.txt"):
        (tmp_path / name).write_text(text)
        return evaluation.read_benchmark(tmp_path / name, kind).items.to_numpy().tolist()

    return read_text


@pytest.mark.parametrize(
    ("text", "pos"),
    [
        ("sea\tocean\t9\nnull\tnan\t2.5\ncar\tcab\t7\n", ""),
        ("# Word 1\tWord 2\tHuman (mean)\nsea\tocean\t9\nnull\tnan\t2.5\ncar\tcab\t7\n", ""),
        ("id;score;word1;word2\n1;9;sea;ocean\n2;2,5;null;nan\n3;7;car;cab\n", ""),
        ('"sea"\t"ocean"\t"9"\n"null"\t"nan"\t"2.5"\n"car"\t"cab"\t"7"\n', ""),
        ("sea-n ocean-n 9\nnull-n nan-n 2.5\ncar-n cab-n 7\n", "n"),
        ("sea\tocean\tV\t9\tNONE\nnull\tnan\tV\t2.5\tNONE\ncar\tcab\tV\t7\tNONE\n", "v"),
        ("word1,word2,POS,SimLex999\nsea,ocean,N,9\nnull,nan,N,2.5\ncar,cab,N,7\n", "n"),
    ],
)
def test_pairs_in_each_published_layout(read, text, pos):
    expected = [["sea", "ocean", 9, pos], ["null", "nan", 2.5, pos], ["car", "cab", 7, pos]]
    assert read("pairs", text) == expected


def test_a_word_that_only_looks_tagged_is_kept(read):
    assert read("pairs", "type-a,calm,1\nsea,ocean,9\ncar,cab,7\n")[0][0] == "type-a"


def test_categories_skip_rows_with_no_word(read):
    text = ",category,word\n0,bird,owl\n1,bird,\n2,bird,crow\n3,fish,cod\n"
    assert read("categories", text) == [["owl", "bird"], ["crow", "bird"], ["cod", "fish"]]


@pytest.mark.parametrize(
    "text",
    [
        "big | large | red | wet | old\nsea | ocean | cab | owl | tax\n",
        "question,a,b,c,d,answer\nbig,red,large,wet,old,B\nsea,cab,owl,tax,ocean,D\n",
        "word,answer,choice,choice,choice,choice\n"
        "big,large,red,large,wet,old\nsea,ocean,cab,owl,tax,ocean\n",
    ],
)
def test_synonym_questions(read, text):
    assert read("synonyms", text) == [
        ["big", "large", "red", "wet", "old", 0, ""],
        ["sea", "ocean", "cab", "owl", "tax", 0, ""],
    ]


def test_synonym_questions_may_mark_their_nouns(read):
    found = read("synonyms", "big-a | large | red\nsea-n | ocean | cab\n")
    assert [(row[0], row[-1]) for row in found] == [("big", "a"), ("sea", "n")]


def test_sat_blocks(read):
    assert read("analogy-choices", SAT) == [
        ["cub", "bear", "kitten", "cat", "", "", "hot", "cold", 0, "n"],
        ["run", "fast", "wheel", "car", "shout", "loudly", "", "", 1, ""],
    ]


def test_json_lines(read):
    line = '{"stem": ["cub", "bear"], "answer": 1, "choice": [["a", "b"], ["kitten", "cat"]]}\n'
    assert read("analogy-choices", line) == [["cub", "bear", "a", "b", "kitten", "cat", 1, ""]]


def test_open_analogies(read):
    words = ["man", "woman", "king", "queen"]
    assert read("analogies", ": family\nman woman king queen\n\n") == [[*words, "family"]]
    assert read("analogies", "a,b,c,d\nman,woman,king,queen\n", "own.csv") == [[*words, ""]]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("pairs", "a,b,1\nc,d,high\ne,f,3\ng,h,4\n", "line 2"),
        ("pairs", "a,b,1\nc,d,1\ne,f,1\n", "ratings differ"),
        ("pairs", "a,b,1\nc,d,NaN\ne,f,3\ng,h,4\n", "line 2"),
        ("pairs", "", "empty"),
        ("pairs", "a,b,\nc,d,2\ne,f,3\ng,h,4\n", "line 1"),
        ("pairs", "a,b,about 1.5\nc,d,2\ne,f,3\ng,h,4\n", "line 1"),
        ("categories", "word,category\nowl,bird\ncrow,bird\n", "1 categories"),
        ("synonyms", "big | large | red\nsea | ocean | ocean\n", "line 2"),
        ("analogy-choices", SAT.replace("\nb\n", "\ne\n"), "line 10: the answer"),
        ("analogy-choices", SAT.replace("\na\n", "\nb\n"), "line 3: the stem or the right choice"),
        ("analogy-choices", '{"stem": ["a", "b"]}\n', "line 1: a question needs"),
        ("analogy-choices", "# nothing\n", "no questions"),
        ("analogies", ": family\nman woman king\n", "line 2"),
    ],
)
def test_bad_files_name_the_place(read, kind, text, message):
    with pytest.raises(InputError, match=f"own.txt.*{message}"):
        read(kind, text)


@pytest.mark.parametrize(
    ("name", "size"),
    {
        **{"bless": 200, "ap": 402, "esslli-1a": 44, "esslli-2c": 45, "simlex999-n": 666},
        **{"men-n": 2005, "simverb-test": 3000, "card660": 660, "google-analogies": 19544},
    }.items(),
)
def test_published_sets_have_their_published_size(name, size):
    try:
        assert len(evaluation.load_benchmark(name)) == size
    except Unavailable as error:
        pytest.skip(str(error))


def test_pairs_with_two_columns_of_numbers_need_picking(tmp_path):
    (tmp_path / "p.csv").write_text(
        "Mot A,Mot B,juges,note\nmer,lac,12,7\nrue,sel,9,1\nroi,duc,9,6\n"
    )
    with pytest.raises(InputError, match="'juges', 'note'.*--columns"):
        evaluation.read_benchmark(tmp_path / "p.csv")
    for columns in (["Mot A", "Mot B", "note"], [1, 2, 4]):
        items = evaluation.read_benchmark(tmp_path / "p.csv", columns=columns).items
        assert items["rating"].tolist() == [7, 1, 6]


def test_pairs_between_colons(read):
    text = "#WORD1:WORD2:Value:POS1:POS2\nMeer:See:3.5:n:n\nrot:Salz:1:a:n\nAuto:Bus:3:n:n\n"
    assert read("pairs", text)[1] == ["rot", "Salz", 1, ""]
