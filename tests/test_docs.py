"""The README and the manual: the generated pages are current, and every link leads somewhere."""

import re
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from maptriage import engine
from maptriage.engine.messages import MESSAGES
from scripts import reference_docs

ROOT = reference_docs.ROOT
INDEX = ROOT / "docs" / "README.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    found, parsed = [], tokens(page)
    for opening, heading in zip(parsed, parsed[1:]):
        if opening.type == "heading_open":
            text = "".join(child.content for child in heading.children)
            found.append(re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-"))
    return {f"{name}-{n}" if n else name for name in found for n in range(found.count(name))}


def links(page):
    """The file and the anchor of each relative link or image."""
    for child in (child for token in tokens(page) for child in token.children or ()):
        if child.type in ("link_open", "image"):
            url = urlsplit(child.attrs.get("href") or child.attrs["src"])
            if not url.scheme:
                yield (page.parent / unquote(url.path) if url.path else page).resolve(), unquote(url.fragment)


def broken_links(page):
    return [(path, name) for path, name in links(page) if not path.exists() or (name and name not in anchors(path))]


@pytest.fixture(scope="module")
def generated():
    return {path.name: text for path, text in reference_docs.pages().items()}


@pytest.mark.parametrize("name", ["command.md", "python-api.md", "messages.md"])
def test_a_generated_page_is_current(generated, name):
    assert (reference_docs.FOLDER / name).read_text(encoding="utf-8") == generated[name], "run: make docs"


def test_the_reference_has_every_public_name_and_message(generated):
    assert [name for name in engine.__all__ if f"\n### {name}\n" not in generated["python-api.md"]] == []
    assert [code for code in MESSAGES if f"| `{code}` |" not in generated["messages.md"]] == []


def test_a_flag_that_two_commands_share_has_the_range_of_each(generated):
    sections = {text.partition("\n")[0]: text for text in generated["command.md"].split("\n## ")}
    assert re.search(r"`--tile-size INTEGER`.*Range: 16 to 4096\.", sections["queue"])
    assert re.search(r"`--tile-size INTEGER`.*Range: 16 to 2048, in steps of 2\.", sections["evaluate"])


def test_a_results_fields_are_described_once_beside_their_types(generated):
    section = generated["python-api.md"].partition("\n### ApplyResult\n")[2].partition("\n### ")[0]
    assert re.search(r"^\| `changed_pixels` \| `int` \| \w.+ \|$", section, flags=re.MULTILINE)
    assert "Attributes" not in section


def test_docstring_sections_become_markdown():
    docstring = (
        "Copy ``a`` to <b>.\n\nArgs:\n    a: The first\n        file.\n    **options: The rest.\n\n"
        "Returns:\n    The result of it: a path.\n\nExample:\n    copy(a)\n\n    copy(b)"
    )
    assert reference_docs.docstring_markdown(docstring).split("\n\n") == [
        "Copy `a` to \\<b>.",
        *("**Args**", "- `a`: The first file.\n- `**options`: The rest."),
        *("**Returns**", "The result of it: a path."),
        *("**Example**", "```python\ncopy(a)", "copy(b)\n```"),
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_anchors_and_images_resolve(page):
    assert broken_links(page) == []


def test_the_link_check_finds_a_missing_file_anchor_and_image(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b.c`\n\n[ok](#a-bc) [file](gone.md) [anchor](page.md#gone) ![image](gone.jpg) `[code](x)`")
    assert [(path.name, name) for path, name in broken_links(page)] == [
        ("gone.md", ""),
        ("page.md", "gone"),
        ("gone.jpg", ""),
    ]


def test_the_index_lists_every_page():
    assert set(PAGES) - {ROOT / "README.md", INDEX} - {path for path, _ in links(INDEX)} == set()


def test_every_picture_is_shown():
    assert set(ROOT.glob("docs/images/*")) - {path for page in PAGES for path, _ in links(page)} == set()
