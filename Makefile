# make quick             one repeat of the comparison, in under a minute, into out/quick
# make reproduce         the papers' studies, into results/paper
# make reproduce-slurm   the same as Slurm jobs; see docs/studies.md
# make test              the tests; test-python, those of the Python package
# make lint              rustfmt and clippy; lint-python, ruff and mypy
# make bench             timings beside R and Python; see docs/speed.md
# make same-bytes        studies and fits with each instruction set; same-bytes-neon, with NEON under qemu
# make test-python       the Python package, built and tested in .venv; lint-python lints it
#
# With REPEATS=1 the studies are about a tenth the size, and go into out/paper.
# STUDIES="comparison rre" runs only some of them.

STUDIES = comparison optimality decomposition standardised rre
BENCHES = learners optimal lasso python fit
TARGET = $(or $(CARGO_TARGET_DIR),target)
SECATEUR = $(TARGET)/release/secateur
RESULTS = $(if $(REPEATS),out,results)/paper
COMMITTED = out/committed

# The ten repeats of a cross-validation stand against a thousand realisations of the decomposition.
repeats = $(if $(REPEATS),--repeats $(REPEATS)$(if $(filter decomposition,$1),00))

.PHONY: bench build committed lint quick reproduce reproduce-slurm same-bytes same-bytes-neon sensory test

build:
	cargo build --release --locked --package secateur

test:
	cargo test --locked
	cargo test --locked --package secateur-table --features frame --doc

lint:
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir $(TARGET) -- -D warnings

quick: build sensory
	$(SECATEUR) run configs/quick.toml

# Without Sensory the studies go on, and their reports say so.
sensory:
	-scripts/download-sensory.sh

define run
$(SECATEUR) run configs/paper/$1.toml -o $(RESULTS)/$1 $(call repeats,$1)

endef

# The studies write over the committed results, so those are set aside first. Without git, that is done once.
committed:
	@mkdir -p out
	@if [ -e .git ]; then rm -rf $(COMMITTED) && mkdir $(COMMITTED) && git archive HEAD:results/paper | tar -xf - -C $(COMMITTED); \
	elif [ ! -d $(COMMITTED) ]; then rm -rf $(COMMITTED).part && cp -R results/paper $(COMMITTED).part && mv $(COMMITTED).part $(COMMITTED); fi

reproduce: build sensory committed
	$(foreach study,$(STUDIES),$(call run,$(study)))
	$(SECATEUR) report $(RESULTS)
	@$(SECATEUR) verify $(addprefix $(RESULTS)/,$(STUDIES)) --against $(COMMITTED) || true

submit = $$(SECATEUR=$(SECATEUR) scripts/slurm/submit.sh configs/paper/$1.toml $(RESULTS)/$1 $(call repeats,$1))

reproduce-slurm: build sensory committed
	$(foreach study,$(STUDIES),reports=$$reports:$(call submit,$(study)) &&) \
	mkdir -p out && sbatch --dependency afterany$$reports --output out/index.log \
		scripts/slurm/report.sbatch $(SECATEUR) $(RESULTS)

same-bytes: build
	scripts/same-bytes.sh $(foreach set,avx512 avx2 neon portable,"env SECATEUR_SIMD=$(set) $(SECATEUR)")

# docs/extending.md lists what this needs. The tests' profile keeps the second build short.
ARM = aarch64-unknown-linux-gnu
ARM_CARGO = cargo

same-bytes-neon: build
	CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc $(ARM_CARGO) build --locked \
		--ignore-rust-version --package secateur --target $(ARM) --target-dir $(TARGET)/arm
	SMALL=1 scripts/same-bytes.sh $(SECATEUR) \
		"env SECATEUR_SIMD=neon qemu-aarch64 -L /usr/aarch64-linux-gnu $(TARGET)/arm/$(ARM)/debug/secateur"

.PHONY: install-python test-python lint-python

.venv/tools:
	python3 -m venv .venv
	.venv/bin/pip install --quiet 'maturin>=1.9.4,<2' lightgbm mypy pandas pytest ruff scikit-learn \
		pyarrow xgboost-cpu
	touch $@

install-python: .venv/tools
	rm -rf out/wheels
	.venv/bin/maturin build --release --interpreter .venv/bin/python --out out/wheels
	.venv/bin/pip install --quiet --force-reinstall --no-deps out/wheels/*.whl

test-python: install-python
	.venv/bin/pytest --quiet

lint-python: .venv/tools
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

.venv/peers: .venv/tools
	.venv/bin/pip install --quiet autogluon.core catboost
	touch $@

bench: .venv/peers install-python
	cargo build --release --locked --package secateur --package secateur-bench
	$(foreach bench,$(BENCHES),$(TARGET)/release/$(bench) &&) true
