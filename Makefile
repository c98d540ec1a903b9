# Every target sets up what it needs.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
TORCH := torch==2.14.1 torchvision==0.29.1
# Tests start many Python processes, which would each compile the source again.
unexport PYTHONDONTWRITEBYTECODE
test-engine test-plugin test-desktop: export OMP_NUM_THREADS := 1

.PHONY: demo docs test lint test-engine test-plugin test-desktop bench benchmark benchmark-dock \
	benchmark-evaluation benchmark-architectures benchmark-second-opinion benchmark-learning benchmark-precision \
	benchmark-scale benchmark-variants benchmark-fix-similar benchmark-teaching starter screenshot plugin \
	translations pins test-install test-figures

# IMAGE reaches the script through the environment, so no shell or make reads the name.
demo: export MAPTRIAGE_DEMO_IMAGE := $(value IMAGE)
demo: $(READY)
	@$(BIN)/python -m scripts.demo

# The tests in QGIS run beside the others, which pytest-xdist spreads over two processes. Each has one thread.
# The desktop's tests often wait, so they start at once and leave the cores to the others meanwhile.
# All run at the engine server's low priority, or they would starve the servers that some of them wait for.
test: plugin
	scripts/need-xvfb
	scripts/qgis-python -c pass
	nice -n 15 $(MAKE) --jobs 3 --keep-going --output-sync --assume-old plugin test-engine test-plugin test-desktop lint

# mypy takes a package's name from its folder, so it gets a link of the right name.
lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/lint && ln -sfn ../.. .venv/lint/maptriage
	MYPYPATH=.venv/lint $(BIN)/mypy -p maptriage -p scripts -p benchmarks
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/python -m scripts.qgis_modules > .venv/lint/qgis-modules.txt
	xargs $(BIN)/vermin --target=3.9- --violations --no-tips --quiet < .venv/lint/qgis-modules.txt

test-engine: $(READY)
	$(BIN)/pytest tests --ignore tests/plugin --numprocesses 2 --dist loadfile --no-loadscope-reorder

# It maps both Dubai test scenes, which takes minutes.
test-figures: $(READY)
	$(BIN)/pytest tests/figures.py

test-plugin: plugin
	scripts/qgis-python -m pytest tests/plugin --ignore tests/plugin/test_desktop.py

test-desktop: plugin
	scripts/need-xvfb
	scripts/qgis-python -m pytest tests/plugin/test_desktop.py

# It installs Wine and a Windows Python, and is slow, so it is no part of make test.
.PHONY: test-windows
# Wine is slow, so these are the parts that meet the system most. WINDOWS_TESTS=tests/engine runs the whole engine.
WINDOWS_TESTS ?= $(addprefix tests/engine/,cli runtime files store legend team jobs/test_segment.py jobs/test_run.py) \
	tests/compatibility
test-windows: export OMP_NUM_THREADS := 1
test-windows: $(READY)
	@scripts/windows-python -m pytest $(WINDOWS_TESTS) -p no:cacheprovider \
		--numprocesses 2 --dist loadfile --no-loadscope-reorder

# It downloads torch, so it is no part of make test.
test-install: plugin
	scripts/qgis-python -m pytest -s tests/plugin/install_for_real.py

# The same under Wine, from the default index and from an offline bundle.
.PHONY: test-install-windows
test-install-windows: $(READY)
	@scripts/windows-python -m pytest -s tests/engine/runtime/setup_for_real.py -p no:cacheprovider

plugin: $(READY)
	$(BIN)/python -m scripts.plugin_zip dist

docs: $(READY)
	$(BIN)/python -m scripts.reference_docs

translations: $(READY)
	$(BIN)/python -m scripts.translations

# The engine's packages at the versions that .venv has. Each build of torch names its own CUDA libraries.
pins: $(READY)
	$(BIN)/pip freeze --exclude-editable > .venv/frozen.txt
	echo uv | $(BIN)/uv pip compile --quiet - pyproject.toml --constraints .venv/frozen.txt --universal \
		--python-version 3.11 --fork-strategy fewest --no-annotate --no-header > .venv/pins.txt
	grep -vE "^(nvidia-|cuda-|triton)|== 'emscripten'" .venv/pins.txt > resources/requirements.txt

bench: $(READY)
	$(BIN)/python -m benchmarks.speed

benchmark: $(READY)
	$(BIN)/python -m benchmarks.dubai

benchmark-dock: $(READY)
	scripts/need-xvfb
	$(BIN)/python -m benchmarks.dock

benchmark-evaluation: $(READY)
	$(BIN)/python -m benchmarks.evaluation

benchmark-architectures: $(READY)
	$(BIN)/python -m benchmarks.architectures

benchmark-teaching: $(READY)
	$(BIN)/python -m benchmarks.teaching points scene2 scene5 scene6 flair
	$(BIN)/python -m benchmarks.teaching clicks scene2
	$(BIN)/python -m benchmarks.teaching sheet
	$(BIN)/python -m benchmarks.teach_latency

benchmark-fix-similar: $(READY)
	$(BIN)/python -m benchmarks.fix_similar scene6
	$(BIN)/python -m benchmarks.fix_similar val --most-actions 200

.PHONY: benchmark-outlines benchmark-outline-latency benchmark-suggestions benchmark-effort
benchmark-outlines benchmark-outline-latency benchmark-effort: export MAPTRIAGE_SAM ?= facebook/sam2.1-hiera-tiny
benchmark-outlines benchmark-suggestions: benchmark-%: $(READY)
	$(BIN)/python -m benchmarks.$*

benchmark-outline-latency: $(READY)
	$(BIN)/python -m benchmarks.outlines_latency

benchmark-effort: $(READY)
	$(BIN)/python -m benchmarks.effort val
	$(BIN)/python -m benchmarks.effort test --chart docs/images/effort.svg

.PHONY: benchmark-check benchmark-check-scale
benchmark-check: $(READY)
	$(BIN)/python -m benchmarks.checking

# With RELEASE, a folder that has the package maptriage of release 0.2.0, it also times that release.
benchmark-check-scale: $(READY)
	$(BIN)/python -m benchmarks.check_scale $${RELEASE:+--release "$$RELEASE"}

benchmark-second-opinion: $(READY)
	$(BIN)/python -m benchmarks.second_opinion

.PHONY: benchmark-delivery benchmark-release
benchmark-delivery benchmark-learning benchmark-precision benchmark-release benchmark-scale benchmark-variants: \
		benchmark-%: $(READY)
	$(BIN)/python -m benchmarks.$*

.PHONY: benchmark-audit benchmark-team
benchmark-audit: $(READY)
	$(BIN)/python -m benchmarks.audit_verdicts
	$(BIN)/python -m benchmarks.audit_classes
	$(BIN)/python -m benchmarks.intervals
	$(BIN)/python -m benchmarks.audit_worth

benchmark-team: $(READY)
	scripts/need-xvfb
	$(BIN)/python -m benchmarks.concerns
	$(BIN)/python -m benchmarks.team_tab

starter: $(READY)
	$(BIN)/python -m scripts.starter

screenshot:
	MAPTRIAGE_SCREENSHOTS=docs/images $(MAKE) test-desktop

$(READY): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Name one with PYTHON=.")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
