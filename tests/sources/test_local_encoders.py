"""A local encoder is stored as `name@sha256`, and is found again without its path."""

import shutil

import planted
import pytest

import hybridvec_nb as hv
from hybridvec_nb.errors import Unavailable
from hybridvec_nb.files import file_digest
from hybridvec_nb.sources import encoders, local_encoders


@pytest.fixture
def encoder_directory(tmp_path, empty_data_folder, monkeypatch):
    directory = tmp_path / "private" / "my-encoder"
    directory.mkdir(parents=True)
    (directory / "config.json").write_text("{}")
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    monkeypatch.delenv("HYBRIDVEC_ENCODERS", raising=False)
    monkeypatch.setattr(local_encoders, "_registered_directories", {})
    return directory


def test_pinned_name_has_no_directory_and_resolves_in_a_later_process(encoder_directory):
    encoder = encoders.pinned("../private/my-encoder/")
    assert encoder == f"my-encoder@{file_digest(encoder_directory)}" == encoders.pinned(encoder)
    local_encoders._registered_directories.clear()
    assert encoders.folder(encoder) == encoder_directory


@pytest.mark.parametrize("stored_name", ["my-encoder", "/home/a/my-encoder", r"C:\a\my-encoder"])
@pytest.mark.parametrize("parent", ["project", "shared"])
def test_encoder_is_found_on_another_machine(
    encoder_directory, tmp_path, monkeypatch, stored_name, parent
):
    encoder = f"{stored_name}@{file_digest(encoder_directory)}"
    monkeypatch.setenv("HYBRIDVEC_ENCODERS", str(tmp_path / "shared"))
    with pytest.raises(Unavailable, match="not found.*my-encoder in the.*HYBRIDVEC_ENCODERS"):
        encoders.folder(encoder)
    copy = shutil.copytree(encoder_directory, tmp_path / parent / "my-encoder")
    assert encoders.folder(encoder).absolute() == copy


def test_absolute_path_of_version_2_still_resolves(encoder_directory):
    encoder = f"{encoder_directory}@{file_digest(encoder_directory)}"
    assert encoders.folder(encoder) == encoder_directory


def test_directory_with_same_name_and_other_files_is_skipped(
    encoder_directory, tmp_path, monkeypatch
):
    encoder = encoders.pinned(str(encoder_directory))
    original = shutil.copytree(encoder_directory, tmp_path / "shared" / "my-encoder")
    (encoder_directory / "config.json").write_text("[]")
    with pytest.raises(Unavailable, match="have changed"):
        encoders.folder(encoder)
    monkeypatch.setenv("HYBRIDVEC_ENCODERS", str(original.parent))
    assert encoders.folder(encoder) == original


def test_missing_path_is_not_sent_to_the_hub(encoder_directory):
    with pytest.raises(Unavailable, match="no such directory"):
        encoders.pinned("./my-encoder")


def test_saved_model_holds_no_directory(tiny_encoder, encoder_directory, tmp_path):
    shutil.copytree(tiny_encoder, encoder_directory, dirs_exist_ok=True)
    model = planted.build(dictionary=planted.GLOSSARY, encoder=str(encoder_directory))
    model.save(tmp_path / "model.hv")
    content = (tmp_path / "model.hv").read_bytes()
    assert b"my-encoder@" in content and str(encoder_directory.parent).encode() not in content
    local_encoders._registered_directories.clear()
    stored_encoders = {
        text_map.encoder for text_map in hv.load(tmp_path / "model.hv").maps.values()
    }
    assert {encoders.folder(name) for name in stored_encoders if name} == {encoder_directory}
