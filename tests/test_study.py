import re

import pytest

from hybridvec_nb import provenance
from hybridvec_nb.errors import InputError
from hybridvec_nb.study import PROFILES, load_study
from hybridvec_nb.workbook import scaffold


def test_a_parameter_beats_the_file_which_beats_the_profile(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text('profile = "full"\nseed = 3\n[data]\nvocabulary = 7\npretrained = "v.txt"\n')
    study = load_study(None, file, data={"vocabulary": 9})
    assert (study.profile, study.seed, study.data.vocabulary) == ("full", 3, 9)
    assert study.data.pretrained == str(tmp_path / "v.txt")
    assert study.data.second_pretrained == "word2vec"


@pytest.mark.parametrize(
    ("value", "is_path"),
    [
        ("models/mine", True),
        ("models", True),
        (f"models/mine@{'0' * 64}", True),
        ("./missing", True),
        ("../missing", True),
        ("a/b/missing", True),
        ("org/model-v1.5", False),
        (f"org/model@{'0' * 40}", False),
        ("gpt2", False),
        ("auto", False),
        ("", False),
    ],
)
def test_encoder_directory_is_relative_to_study_file(tmp_path, value, is_path):
    (tmp_path / "models" / "mine").mkdir(parents=True)
    (tmp_path / "auto").mkdir()
    (tmp_path / "study.toml").write_text(
        f"[domain]\nencoder = '{value}'\n"
        f"[fusion]\ngloss_encoder = '{value}'\nword_encoder = '{value}'\n"
    )
    study = load_study(None, tmp_path / "study.toml")
    values = {study.domain.encoder, study.fusion.gloss_encoder, study.fusion.word_encoder}
    assert values == {str(tmp_path / value) if is_path else value}


def test_empty_path_setting_stays_empty(tmp_path):
    (tmp_path / "study.toml").write_text("[domain]\ngraph = ''")
    assert load_study(None, tmp_path / "study.toml").domain.graph == ""


@pytest.mark.parametrize("profile", PROFILES)
def test_the_profile_also_comes_from_the_environment(monkeypatch, profile):
    monkeypatch.setenv("HYBRIDVEC_PROFILE", profile)
    assert load_study().profile == profile


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[data]\nvocabulry = 5", "data.vocabulry is not a setting. Did you mean 'vocabulary'"),
        ("[data]\nvocabulary = -5", "data.vocabulary = -5"),
        ('profile = "ful"', "Did you mean 'full'"),
        ("seed = ", "not valid TOML"),
    ],
)
def test_a_bad_study_file_names_the_setting(tmp_path, text, cause):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_study(None, tmp_path / "study.toml")


def test_the_template_spells_out_the_quick_profile(tmp_path):
    uncommented = re.sub(r"(?m)^# (\S+ = (?!\.\.\.))", r"\1", scaffold.study_template())
    (tmp_path / "study.toml").write_text(uncommented)
    assert load_study(None, tmp_path / "study.toml") == load_study("quick")


def test_the_template_gives_the_full_value_where_that_differs():
    template = scaffold.study_template()
    assert " Under `full`: unset.\n# vocabulary = 15000" in template
    assert " Under `full`: 1000.\n# tuning.max_batches = 4" in template
    assert "Passes over the links; 0 for no specialisation.\n# sweeps = 4" in template


def test_provenance_keeps_file_names_and_drops_their_folders(tmp_path):
    record = provenance.describe({"corpus": [str(tmp_path / "notes.txt")]}, 4, {"a": "00"})
    assert record["settings"] == {"corpus": ["notes.txt"]}
    assert record["seed"] == 4 and "numpy" in record["versions"]
