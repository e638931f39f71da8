"""The docs say what the code does, and their examples run."""

import re
import shlex
import shutil

import pytest

import rowsift
from scripts.reference import regenerated
from tests.support import ROOT, SAMPLES, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(language):
    found = [(page, re.findall(rf"(?s)```{language}\n(.*?)```", page.read_text("utf-8"))) for page in PAGES]
    return [pytest.param(blocks, id=page.name) for page, blocks in found if blocks]


@pytest.fixture
def samples():
    shutil.copytree(SAMPLES, ".", dirs_exist_ok=True)


@each_page
def test_the_generated_parts_are_current(page):
    text = page.read_text("utf-8")
    assert regenerated(text) == text, "run make docs"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
    assert all(f"(docs/{page.name})" in PAGES[0].read_text("utf-8") for page in PAGES[1:])


@pytest.mark.parametrize("blocks", examples("toml"))
def test_profiles_load(blocks):
    assert all(rowsift.parse_profile(text) != rowsift.Profile() for text in blocks)


def test_the_reference_profile_fits_the_weekly_sample():
    text = re.search(r"(?s)```toml\n(.*?)```", (ROOT / "docs/profile.md").read_text("utf-8"))[1]
    assert rowsift.run(SAMPLES / "weekly/week1.csv", rowsift.parse_profile(text), reports="reports").counts.clean > 1500


@pytest.mark.parametrize("blocks", examples("python"))
def test_python_runs(blocks, samples, capsys):
    for code in blocks:
        exec(code, {})
        printed = capsys.readouterr().out
        assert all(line in printed for line in re.findall(r"print\(.*\)  # (.*)", code))


@pytest.mark.parametrize("blocks", examples("sh"))
def test_commands_run(blocks, samples):
    """`sh` blocks run in a copy of the samples. Commands that install, or need a screen or a server, are `console`."""
    for line in "".join(blocks).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "rowsift"
        command(*arguments)
