import shutil
import subprocess

import pytest

from tests.layers.conftest import load, shoot  # noqa: F401


@pytest.fixture
def ffmpeg(tmp_path):
    """Runs FFmpeg's own program in the scene's folder, and gives what it printed."""
    if not shutil.which("ffmpeg"):
        pytest.skip("ffmpeg is not on the PATH")

    def run(arguments, data=b""):
        command = ["ffmpeg", "-v", "error", "-y", *arguments.split()]
        return subprocess.run(command, input=data, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout

    return run
