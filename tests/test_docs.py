import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    text = page.read_text()
    for name, anchor in re.findall(r"\]\(([^#:)]*)(?:#([^)]*))?\)", text):
        target = page.parent / name if name else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{name}#{anchor}"


def test_the_modules_that_the_papers_page_names_exist():
    named = re.findall(r"`([\w/]+\.py|\w+(?:/\w+)*/)`", (ROOT / "docs/papers.md").read_text())
    assert len(named) > 25
    assert not [
        n for n in named if not any((top / n).exists() for top in (ROOT, ROOT / "src/lowlux"))
    ]
