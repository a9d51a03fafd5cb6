import shutil
from pathlib import Path

import pytest

from render_farm.core.errors import MachineError
from render_farm.gpu.adapters import list_adapters
from render_farm.gpu.device import open_device


@pytest.fixture(scope="session")
def device():
    """The fastest adapter."""
    return open_device()


@pytest.fixture(scope="session", params=[adapter.summary for adapter in list_adapters()] or ["any"])
def each_device(request):
    """Every adapter of this machine in turn. Having none that opens fails."""
    try:
        return open_device(request.param)
    except MachineError as error:
        open_device()
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def saver_cases():
    folder = Path(__file__).resolve().parents[2] / "shared" / "saver-cases"
    if not folder.is_dir():
        pytest.skip("the saver format's reference cases are not in ../shared/saver-cases")
    return folder


@pytest.fixture
def browser_page():
    """A page of headless Chromium that fails the test if its script throws."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"]).new_page()
        errors = []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert errors == []
