"""`hybridvec cache` reports sizes, and removes only stale, unlocked entries of its own."""

import numpy as np
import pytest

from hybridvec_nb import cache, store
from hybridvec_nb.cli.cache import manage_cache
from hybridvec_nb.core.linalg import unit_rows
from hybridvec_nb.runtime import cache_entries


def create_zeros(count):
    return np.zeros(count, np.uint8)


@pytest.fixture
def cache_directory(empty_data_folder):
    cache.cached(create_zeros, 2_000_000)
    cache.cached(unit_rows, np.ones((1, 2)))
    return empty_data_folder / "cache"


def list_steps(cache_directory):
    return sorted(path.parent.name.rpartition(".")[2] for path in cache_directory.glob("*/*.hv"))


def simulate_package_edit(monkeypatch):
    monkeypatch.setattr(cache_entries, "hash_module", lambda module: "edited")


def test_sizes_are_listed_by_step(cache_directory, hybridvec, monkeypatch):
    simulate_package_edit(monkeypatch)
    rows = [line.split() for line in hybridvec("cache").splitlines()]
    assert rows[1] == [f"{__name__}.create_zeros", "1", "2.0", "MB", "0.0", "MB"]
    assert rows[3][:3] == ["Total", "2", "2.0"]
    assert list_steps(cache_directory) == ["create_zeros", "unit_rows"]


def test_clear_removes_results_of_edited_code_only(cache_directory, hybridvec, monkeypatch):
    assert "Entries removed: 0" in hybridvec("cache --clear")
    simulate_package_edit(monkeypatch)
    assert "Entries removed: 1" in hybridvec("cache --clear")
    assert list_steps(cache_directory) == ["create_zeros"]
    assert not list((cache_directory / "core.linalg.unit_rows").iterdir())


def test_clear_removes_entries_of_earlier_releases(cache_directory, hybridvec):
    path = cache_directory / "fusion.hybrid.fuse" / f"{'a' * 32}.hv"
    store.save(1, path)
    path.with_suffix(".lock").touch()
    path.with_suffix(".said").write_text("[]")
    hybridvec("cache --clear")
    assert not list(path.parent.iterdir())


def test_clear_all_keeps_foreign_files_and_downloads(cache_directory, hybridvec):
    names = ["notes.txt", "core.linalg.unit_rows/mine.hv", f"mine/{'b' * 32}.hv", "mine/a.lock"]
    names += [f"reference-corpus/{'c' * 16}/mine.txt", "../sources/wordnet.sha256"]
    reference_text = f"reference-corpus/{'c' * 16}/brown.txt"
    for name in [*names, reference_text]:
        (cache_directory / name).parent.mkdir(parents=True, exist_ok=True)
        (cache_directory / name).write_text("text")
    assert "--all requires --clear" in hybridvec("cache --all")
    assert "Entries removed: 3" in hybridvec("cache --clear --all")
    remaining = {path for path in cache_directory.rglob("*") if path.is_file()}
    assert remaining == {cache_directory / name for name in names[:-1]}
    assert (cache_directory / names[-1]).exists()


def test_clear_all_skips_a_running_step(cache_directory, capsys):
    def run_step(checkpoint=None):
        (checkpoint / "batch").write_text("saved")
        manage_cache(clear=True, remove_all=True)
        return (checkpoint / "batch").read_text()

    assert cache.cached(run_step) == "saved"
    output = capsys.readouterr().out
    assert "Entries removed: 2" in output and "in use or read-only: 1" in output


def test_clear_keeps_checkpoint_of_interrupted_step(cache_directory, hybridvec):
    def run_step(checkpoint=None):
        if not (checkpoint / "batch").exists():
            (checkpoint / "batch").write_text("saved")
            raise KeyboardInterrupt
        return (checkpoint / "batch").read_text()

    with pytest.raises(KeyboardInterrupt):
        cache.cached(run_step)
    assert "Entries removed: 0" in hybridvec("cache --clear")
    assert cache.cached(run_step) == "saved"
