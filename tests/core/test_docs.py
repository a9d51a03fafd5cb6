import re
from pathlib import Path

import pytest

from render_farm import load_scene
from scripts import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_scene_reference_is_current():
    assert reference.PATH.read_text("utf-8") == reference.reference(), "run `make reference`"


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
