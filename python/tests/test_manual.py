"""Runs the examples of each page of the manual in their order, and follows its links."""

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
# A config that starts with its file's name is saved under it.
BLOCK = re.compile(
    r"^```(sh|console|python|toml(?=\n# \S+\.toml\n))\n(.*?)^```", re.MULTILINE | re.DOTALL
)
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


PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """What the pages take from the repository, and the files that they call the reader's own."""
    shutil.copytree(ROOT / "datasets", tmp_path / "datasets")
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
@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_the_examples_run_and_print_what_the_page_shows(page, checkout):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "toml":
            Path(code.split()[1]).write_text(code)
        elif language == "sh":
            shell(code)
        else:
            command, shown = code.removeprefix("$ ").split("\n", 1)
            assert shell(command) == shown


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"
