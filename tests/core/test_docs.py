import re
from pathlib import Path

import pytest

from render_farm import load_scene
from scripts import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_scene_reference_is_current():
    assert reference.PATH.read_text("utf-8") == reference.reference(), "run `make reference`"


@pytest.mark.parametrize(
    "row",
    [
        '| `outline_color` | colour | `"#000000"` |',
        "| `eye` | stops of (3 numbers, each -10000 to 10000) | `[0, 3.6, 9]` |",
        "| `lifetime` | range within 1e-06 to 600 or time | `1` |",
    ],
)
def test_the_scene_reference_gives_values_as_they_are_written(row):
    assert row in reference.PATH.read_text("utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_fireworks_examples_load(tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/fireworks.md").read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        (tmp_path / "scene.toml").write_text(example)
        assert load_scene(tmp_path / "scene.toml").layers
