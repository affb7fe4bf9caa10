"""Runs the commands and the Python blocks of each page of the manual, in their order."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(sh|console|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
# These build, install or need a cluster. test_study.py runs the long study at a small size.
NOT_RUN = re.compile(r"^(\w+=\S+ )*(make|cargo|pip|apt-get) |mine\.toml", re.MULTILINE)
STUDY = """
[validation]
folds = 3
repeats = 1

[learner]
hidden = 3
decay = 0.1

[[datasets]]
name = "rock"
path = "datasets/rock.csv"
target = "perm"
"""


def blocks(page):
    found = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [(language, code) for language, code in found if not NOT_RUN.search(code)]


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if blocks(page)]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """What the pages take from the repository, and the files that they call the reader's own."""
    for folder in ["datasets", "configs", "results/paper"]:
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns(".cache"))
    (tmp_path / "study.toml").write_text(STUDY)
    rng = np.random.default_rng(0)
    y = rng.normal(size=200)
    members = {f"model{i}": y + rng.normal(size=200) for i in range(30)}
    pd.DataFrame({"y": y, **members}).to_csv(tmp_path / "predictions.csv", index=False)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHON", sys.executable)


def shell(script):
    program = 'secateur() { "$PYTHON" -m secateur "$@"; }\n'
    done = subprocess.run(["sh", "-ec", program + script], capture_output=True, text=True)
    assert done.returncode == 0, f"{script}\n{done.stderr}"
    return done.stdout


@pytest.mark.skipif(os.name != "posix", reason="the manual's commands are for sh")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, checkout):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            shell(code)
        else:
            command, shown = code.removeprefix("$ ").split("\n", 1)
            assert shell(command) == shown
