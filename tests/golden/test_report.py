from pathlib import Path

import numpy as np
import pytest

from render_farm.checks.golden.colour_difference import delta_e_itp
from render_farm.cli.main import run

HOSTILE = "<img src=x onerror=window.ran=1>&amp;$title.toml"
TOTAL = """name => {
    const canvas = document.querySelector(name);
    const bytes = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return bytes.reduce((sum, byte) => sum + byte);
}"""


def test_the_report_works_in_a_browser_and_keeps_text_as_text(project, browser_page):
    Path("show.toml").rename(HOSTILE)
    assert run(["golden", "record", "r.lock", HOSTILE, "--at", "1.4", "--references"]) == 0
    Path(HOSTILE).write_text(Path(HOSTILE).read_text() + "exposure = 3\n")
    assert run(["golden", "check", "r.lock"]) == 1

    page, requests = browser_page, []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((project / "r.lock.html").as_uri())
    page.evaluate("shown")
    assert len(requests) == 1
    assert HOSTILE in page.inner_text("h2")
    assert page.locator("img").count() == 0
    assert "The worst pixel is (" in page.inner_text(".worst")

    black = 255 * 320 * 180
    old, new, heat = (page.evaluate(TOTAL, name) for name in (".old", ".new", ".heat"))
    assert black < old < new
    assert heat > black
    page.fill(".wipe", "320")
    assert page.evaluate(TOTAL, ".wiped") == old
    page.fill(".exposure", "-3")
    assert black < page.evaluate(TOTAL, ".new") < old


def test_a_damaged_reference_is_reported_and_the_check_still_fails(project, capsys):
    for path in Path("ci/g.lock.frames").iterdir():
        path.write_bytes(path.read_bytes()[:-40])
    Path("show.toml").write_text(Path("show.toml").read_text() + "exposure = 3\n")
    assert run(["golden", "check", "ci/g.lock"]) == 1
    assert "missing or damaged" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore")
def test_delta_e_agrees_with_colour_science():
    import colour

    first, second = np.random.default_rng(1).uniform(0, 5, (2, 50, 3))
    wide = (colour.RGB_to_RGB(pixels * 203, "ITU-R BT.709", "ITU-R BT.2020") for pixels in (first, second))
    expected = colour.difference.delta_E_ITP(*map(colour.RGB_to_ICtCp, wide))
    np.testing.assert_allclose(delta_e_itp(first, second), expected, rtol=1e-6)


@pytest.mark.parametrize("option", ["--junit", "--report"])
def test_a_report_cannot_replace_a_scene(project, option):
    edited = (project / "show.toml").read_text().replace("seed = 1", "seed = 2")
    (project / "show.toml").write_text(edited)
    assert run(["golden", "check", "ci/g.lock", "--state-only", option, "show.toml"]) == 2
    assert (project / "show.toml").read_text() == edited
