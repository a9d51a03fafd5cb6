"""Every example of the manual runs, and so does every one of the last release's."""

import shutil
from pathlib import Path

import pytest

from render_farm.checks.golden.check import check
from tests.manual.examples import ROOT, Reader, examples_of

HERE = Path(__file__).parent
RELEASED = HERE / "release-0.1.0.md"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), RELEASED]


@pytest.mark.parametrize("page", [page for page in PAGES if examples_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reader = Reader(page)
    for example in reader.examples:
        try:
            reader.follow(example)
        except BaseException as error:
            error.add_note(f"in the example at {page.name}, line {example.line}")
            raise


def write_released_scenes(folder):
    whole = [
        e for e in examples_of(RELEASED) if e.language == "json" or ("version = 1\n" in e.text and "kind" in e.text)
    ]
    for example in whole:
        (folder / f"line-{example.line}.{example.language}").write_text(example.text, "utf-8")


def test_a_lock_of_the_last_release_holds_or_blames_the_release(tmp_path):
    """That release recorded it, from its own examples and presets."""
    write_released_scenes(tmp_path)
    results = check(Path(shutil.copy(HERE / "release-0.1.0.lock", tmp_path)))
    moved = {result.name.split()[0]: result.difference and result.difference.moved for result in results}
    assert set(moved.values()) == {None, "release"}, moved
    assert (moved["fireworks"], moved["launch"]) == (None, "release")
