PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# Idle BLAS threads spin, and would slow the other worker.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadgroup
FOLDERS := cli estimators proofs reports verify

.PHONY: audit test validate test-browser lint benchmark findings reference

audit: $(READY)
	$(BIN)/riskbounds audit

test: $(READY)
	$(PYTEST)

validate: $(READY)
	$(PYTEST) -m slow

test-browser: $(READY)
	$(BIN)/pytest -m browser

# mypy cannot follow setuptools' package-dir mapping, so it reads a tree of links.
lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	mkdir -p build/typecheck/riskbounds
	for f in $(FOLDERS); do ln -sfn ../../../$$f build/typecheck/riskbounds/$$f; done
	cd build/typecheck && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p riskbounds
	PYTHONPATH=build/typecheck $(BIN)/lint-imports --no-cache
	$(BIN)/python docs/reference/build.py --check

benchmark: $(READY)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[benchmark]"
	$(BIN)/python benchmarks/run.py

findings: $(READY)
	$(BIN)/riskbounds audit --out build/findings
	$(BIN)/python -c "import pathlib as p, riskbounds.reports.errata as e, riskbounds.verify.records as r; \
	p.Path('docs/audits/findings.md').write_text(e.findings_markdown(r.decode(p.Path('build/findings/result.json').read_bytes())))"

reference: $(READY)
	$(BIN)/python docs/reference/build.py

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@
