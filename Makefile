PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
DEMO_MODEL := HuggingFaceTB/SmolLM2-135M

.PHONY: install demo test test-cluster test-installed constraints

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[benchmarks,deepspeed,dev]'
	touch $@

demo: $(INSTALLED)
	$(BIN)/llmsub train --model $(DEMO_MODEL) --config launch/recipes/demo.yaml --output_dir runs/demo
	$(BIN)/llmsub-eval run $(DEMO_MODEL) runs/demo --benchmark sample --output_dir runs/demo-scores
	$(BIN)/llmsub suggest --model runs/demo -k 5 "Let me *begin* again. The *children* *purchased* an *enormous* cake."

test: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/shellcheck slurm/*.sh launch/*.sh .ci/run
	$(BIN)/mypy
	$(BIN)/pytest

test-cluster: $(INSTALLED)
	$(BIN)/pytest tests/cluster

test-installed: $(INSTALLED)
	$(BIN)/pytest tests/installed

# Record the installed versions. "+cpu" and the CUDA libraries belong to one build of torch, so they stay out.
constraints: $(INSTALLED)
	$(BIN)/pip freeze --exclude-editable | sed -E '/^(nvidia-|cuda-|triton=)/d; s/\+.*//' > constraints.txt
