PROFILE ?= quick
# A .venv that Python made stays on the pip route. `make CONDA=` chooses that route.
CONDA ?= $(if $(wildcard .venv/pyvenv.cfg),,$(shell command -v micromamba || command -v mamba || command -v conda))
PYTHON ?= python3
# pip's arguments. On Linux the default is a CUDA build of several GB.
TORCH ?= torch
BIN := .venv/bin
READY := .venv/.ready

export PATH := $(CURDIR)/$(BIN):$(PATH)
ifneq ($(wildcard ../shared/data),)
export HYBRIDVEC_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: report test lint lab bench setup

report: $(READY)
	$(BIN)/hybridvec run --profile $(PROFILE)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The real run comes first: the browser tests open its report, and nbval finds the cache warm.
test: export HYBRIDVEC_PROFILE = quick
test: export HYBRIDVEC_OUT = $(CURDIR)/reports/test
# Two workers share the cores. One count of BLAS threads throughout also keeps results bit for bit.
test: export OPENBLAS_NUM_THREADS = 1
test: export OMP_WAIT_POLICY = passive
test: lint
	$(BIN)/hybridvec run
	$(BIN)/pytest --numprocesses 2 --dist loadfile tests
	$(BIN)/pytest --nbval-lax --nbval-current-env notebooks

# JUPYTER_PATH puts this environment's `python3` kernel before one of the user's own.
lab: $(READY)
	JUPYTER_PATH="$(CURDIR)/.venv"/share/jupyter HYBRIDVEC_PROFILE=$(PROFILE) $(BIN)/jupyter lab notebooks

bench: $(READY)
	$(BIN)/python benchmarks/run_all.py $(BENCH)

setup: $(READY)

ifneq ($(CONDA),)
BASE := .venv/conda-meta/.created
$(BASE): environment.yml
	rm -rf .venv
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/.venv" --file environment.yml
	touch $@
else
BASE := $(BIN)/python
$(BASE):
	$(PYTHON) -m venv .venv
endif

# A change to pyproject.toml installs what is new, and keeps the rest.
# node2vec asks for NumPy 1, which has no build for Python 3.14, but it runs on NumPy 2.
$(READY): pyproject.toml $(BASE)
	$(BIN)/python -m pip install --quiet $(TORCH)
	$(BIN)/python -m pip install --quiet --editable '.[dev,dask]'
	$(BIN)/python -m pip install --quiet --no-deps node2vec==0.5.0
	touch $@
