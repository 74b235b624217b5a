"""The manual's links lead somewhere, and the paths that it names exist."""

import re

import pytest

from tests.support import ROOT

SOURCES = ".ci", "bench", "docker", "docs", "gpusearch", "kernels", "tests"
SUFFIXES = ".py", ".cu", ".cuh", ".json", ".md", ".toml", ".ipynb", ".Dockerfile"
GENERATED = {"problem.cuh", "pieces.cuh"}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    def resolves(link):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r'(?:\]\(|src="|href=")(?!https?:)([^)"]+)', prose(page))
    return [link for link in links if not resolves(link)]


def missing_paths(page):
    """A path may leave out the folders that its paragraph or table has named."""

    def is_path(word):
        is_plain = re.fullmatch(r"[\w.][\w./-]*", word) and not re.search("[A-Z]{2}", word)
        from_root = "/" in word and word.split("/")[0] in SOURCES
        return is_plain and (from_root or word.endswith(("/", *SUFFIXES))) and word not in GENERATED

    def exists(path):
        return (ROOT / path).exists() or any(any((ROOT / top).rglob(path)) for top in SOURCES)

    words = " ".join(re.findall(r"`([^`]+)`", prose(page))).split()
    return [word for word in words if is_path(word) and not exists(word.rstrip("/"))]


@each_page
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []


@each_page
def test_named_paths_exist(page):
    assert missing_paths(page) == []


def test_stale_links_and_paths_are_noticed(tmp_path):
    (page := tmp_path / "page.md").write_text(
        "# It's `here`\n[a](#its-here) [b](page.md#gone) [c](gone.md)\n"
        "`python bench/gpu.py` `engines/local/` `python bench/gone.py` `gone/` `tests/gone`\n"
    )
    assert broken_links(page) == ["page.md#gone", "gone.md"]
    assert missing_paths(page) == ["bench/gone.py", "gone/", "tests/gone"]
