"""Documentation never changes a cache key, and code always does."""

import ast
import os
import shutil

import pytest

from hybridvec_nb.fingerprint import code_version
from hybridvec_nb.formats.vector_readers import read_vectors
from hybridvec_nb.runtime import source_hash

pytestmark = pytest.mark.usefixtures("empty_data_folder")


def reset_memoisation():
    source_hash._get_summary_index.cache_clear()
    source_hash._resolve_import.cache_clear()
    source_hash._list_data_files.cache_clear()
    source_hash._hash_file.cache_clear()


@pytest.fixture
def package_directory(tmp_path, monkeypatch):
    directory = tmp_path / "hybridvec_nb"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(source_hash.PACKAGE_DIRECTORY, directory, ignore=ignore)
    monkeypatch.setattr(source_hash, "PACKAGE_DIRECTORY", directory)
    reset_memoisation()
    yield directory
    reset_memoisation()


def write_source(path, text):
    path.write_text(text, encoding="utf-8")
    reset_memoisation()


def compile_function(source, module="__main__"):
    namespace = {"__name__": module}
    exec(source, namespace)
    return namespace["compute"]


def rewrite_docstrings(source, docstring):
    """Replace every docstring, add one wherever it is missing, or with None remove them all."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
            if ast.get_docstring(node) is not None:
                del node.body[0]
            if docstring:
                node.body.insert(0, ast.Expr(ast.Constant(docstring)))
            node.body = node.body or [ast.Pass()]
    return ast.unparse(tree)


def test_key_follows_imported_code_and_not_comments(package_directory):
    path = package_directory / "formats" / "vector_text.py"
    versions = [code_version(read_vectors)]
    for addition in ("# a comment\n", "CHANGED = 1\n"):
        write_source(path, path.read_text() + addition)
        versions.append(code_version(read_vectors))
    assert versions[0] == versions[1] != versions[2]


def test_rewriting_package_docstrings_keeps_module_hash(package_directory):
    expected = source_hash.hash_module("hybridvec_nb.core.vectors")
    for docstring in ("Rewritten.", None):
        for path in package_directory.glob("core/*.py"):
            write_source(path, rewrite_docstrings(path.read_text(), docstring))
        assert source_hash.hash_module("hybridvec_nb.core.vectors") == expected


@pytest.mark.parametrize(
    ("file_name", "original", "documented", "changed"),
    [
        ("weights.toml", "a = 1", "# Comment\na = 1  # comment", "a = 2"),
        ("weights.yaml", "a: 1", "# Comment\na: 1  # comment", "a: 2"),
        ("options.py", "a = Field(1)", "a = Field(1, description='Text')", "a = Field(2)"),
        ("options.py", "a = 1", "a = 1\n'Attribute docstring.'", "a = '1'"),
        ("options.py", "f(description='a')", "f(description = 'a')", "f(description='b')"),
    ],
)
def test_only_values_of_a_dependency_are_hashed(
    package_directory, file_name, original, documented, changed
):
    method = f"from hybridvec_nb.core import options\nFILE = {file_name!r}"
    write_source(package_directory / "core" / "method.py", method)
    hashes = []
    for text in (original, documented, changed):
        write_source(package_directory / "core" / file_name, text)
        hashes.append(source_hash.hash_module("hybridvec_nb.core.method"))
    assert hashes[0] == hashes[1] != hashes[2]


def test_index_is_reused_but_never_for_edited_source(package_directory, monkeypatch):
    path = package_directory / "core" / "method.py"
    write_source(path, "a = 1")
    expected = source_hash.hash_module("hybridvec_nb.core.method")
    reset_memoisation()
    with monkeypatch.context() as patch:
        patch.delattr(source_hash, "normalise_source")
        assert source_hash.hash_module("hybridvec_nb.core.method") == expected
    status = path.stat()
    write_source(path, "a = 2")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert source_hash.hash_module("hybridvec_nb.core.method") != expected


CELL = """
class Scale:
    factor = 2.5
    def apply(self, value):
        return value * self.factor
def compute(values):
    class Local:
        offset = 1000
        def shift(self, value):
            return value + self.offset
    def do_nothing():
        pass
    total = 0
    for value in values:
        try:
            total += Local().shift(Scale().apply(value))
        except TypeError:
            continue
        if total > 5000:
            break
    return "total", total, do_nothing()
"""


@pytest.mark.parametrize("module", ["__main__", "hybridvec_nb.errors"])
@pytest.mark.parametrize("docstring", ["Added.", "total", None])
def test_docstrings_and_comments_keep_function_key(module, docstring):
    expected = code_version(compile_function(CELL, module))
    edited = rewrite_docstrings(CELL, docstring).replace("\n", "  # comment\n\n")
    assert code_version(compile_function(edited, module)) == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1000", "1000.0"),
        ("total > 5000", "total >= 5000"),
        ("total +=", "total -="),
        ("continue", "break"),
        ('"total"', '"sum"'),
        ("compute(values)", "compute(*values)"),
        ("        if total > 5000:\n    ", "        if total > 5000:\n            pass\n"),
    ],
)
def test_code_edit_changes_function_key(old, new):
    edited = compile_function(CELL.replace(old, new))
    assert code_version(edited) != code_version(compile_function(CELL))
