import ast
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = {"dask", "distributed", "gensim", "node2vec"}


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.split(".")[0]


def test_what_the_package_imports_is_a_dependency_or_an_extra_that_is_imported_late():
    declared = {canonicalize_name(Requirement(line).name) for line in PROJECT["dependencies"]}
    providers = packages_distributions()
    for file in [*ROOT.glob("hybridvec_nb/**/*.py"), *ROOT.glob("notebooks/experiments/*.py")]:
        tree = ast.parse(file.read_text(encoding="utf-8"))
        assert not EXTRAS & set(imported(tree.body)), file
        others = {*sys.stdlib_module_names, *EXTRAS, "hybridvec_nb", "experiments"}
        for module in set(imported(ast.walk(tree))) - others:
            assert declared & set(map(canonicalize_name, providers[module])), (file, module)


def test_the_wheel_holds_the_notebooks_and_what_they_read(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        held = {name.removeprefix("hybridvec_nb/") for name in archive.namelist()}
    patterns = ["notebooks/*.ipynb", "notebooks/experiments/*.py", "data/**/*.[ct]*"]
    wanted = {file.relative_to(ROOT).as_posix() for p in patterns for file in ROOT.glob(p)}
    assert "data/papers/thesaurus-tables.csv" in wanted
    assert wanted | {"settings/profiles.yaml", "sources/catalogue.toml"} <= held
    assert not [name for name in held if "__pycache__" in name or ".ipynb_checkpoints" in name]
