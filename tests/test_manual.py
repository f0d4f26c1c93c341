"""The manual's links lead somewhere, each page and picture can be reached, and its generated parts are current."""

import re
from pathlib import Path

from station.cli.manual import pages

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
LINK = re.compile(r'\]\(([^)\s]+)\)|<img src="([^"]+)"')


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def links(page):
    """(the file, the anchor) of each link within the repository."""
    for found in LINK.finditer(re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = (found[1] or found[2]).partition("#")
        if "://" not in path:
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.relative_to(ROOT)}: {target.name}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_from_another():
    linked = {target for page in PAGES for target, _ in links(page) if target != page}
    assert [path for path in [*PAGES[1:], *(DOCS / "images").iterdir()] if path not in linked] == []


def test_the_generated_pages_are_current():
    for path, text in pages(DOCS / "reference").items():
        assert path.read_text(encoding="utf-8") == text, "run: python -m station.cli.manual docs/reference"
