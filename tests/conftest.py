from pathlib import Path

import pytest

from render_farm.gpu.adapters import list_adapters
from render_farm.gpu.device import open_device


@pytest.fixture(scope="session")
def device():
    """The fastest adapter."""
    return open_device()


@pytest.fixture(scope="session", params=[adapter.summary for adapter in list_adapters()] or ["any"])
def each_device(request):
    """Every adapter of this machine in turn. Having none fails."""
    return open_device(request.param)


@pytest.fixture(scope="session")
def saver_cases():
    folder = Path(__file__).resolve().parents[2] / "shared" / "saver-cases"
    if not folder.is_dir():
        pytest.skip("the saver format's reference cases are not in ../shared/saver-cases")
    return folder
