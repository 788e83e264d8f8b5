PYTHON ?= python3
BIN := .venv/bin
# One takes the kind suite, and each of the others has a simulated cluster.
WORKERS ?= 4

.PHONY: install demo test test-quick test-cgroup-v2 test-faults test-spark lint format generate record-hadoop

install: .venv/installed .tools/kubernetes/installed

# An interrupted first install may have left half a package, so it starts again from nothing.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv $(if $(wildcard $@),,--clear) .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

.tools/kubernetes/installed: hack/lab/tools.py | .venv/installed
	PYTHONPATH=hack $(BIN)/python -m lab.tools
	touch $@

demo: install
	hack/demo

test:
	$(MAKE) --no-print-directory --jobs=2 install lint
	$(BIN)/pytest --numprocesses=$(WORKERS)

# The tests that need no cluster.
test-quick: .venv/installed
	$(BIN)/pytest --numprocesses=auto --maxprocesses=$(WORKERS) --ignore=tests/cluster --ignore=tests/kind

# The CPU limit on cgroup v2. Where kind's nodes have v1, a virtual machine joins the cluster.
test-cgroup-v2: install
	YARNKUBE_KIND_WORKER=cgroup-v2 $(BIN)/pytest tests/kind/test_cpu_*.py

# The fault simulation on many more seeds than `make test` runs.
test-faults: .venv/installed
	PYTHONPATH=hack $(BIN)/python -m tests.faults 0 10000

# Real Spark on kind, by the commands in docs/plain-pods.md.
test-spark: install
	$(BIN)/pytest tests/kind/test_spark.py

lint: .venv/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed
	$(BIN)/ruff format
	$(BIN)/ruff check --fix

# crds/ and the chart's values schema, from operator/yarnkube/api.
generate: .venv/installed
	PYTHONPATH=hack $(BIN)/python -m lab.generate

# Needs Java 17 and Maven; `make test` needs neither.
record-hadoop: .venv/installed
	$(BIN)/python -m tests.hadoop.record
	$(BIN)/python -m tests.importing.inspection
	YARNKUBE_HDFS=record $(BIN)/pytest tests/commands/test_splits.py
