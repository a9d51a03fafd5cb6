import subprocess
import sys


def pytest_run(folder, *options):
    return subprocess.run([sys.executable, "-m", "pytest", "-q", *options], cwd=folder, capture_output=True, text=True)


def test_guarding_is_one_line_and_accepting_is_one_flag(project):
    (project / "tests").mkdir()
    (project / "tests/test_show.py").write_text(
        'def test_show(golden_frames):\n    golden_frames("../show.toml", size=(96, 54), at=1.5)\n'
    )
    unrecorded = pytest_run(project)
    assert unrecorded.returncode == 1
    assert "record it with pytest --golden-accept" in unrecorded.stdout
    assert pytest_run(project, "--golden-accept", "--golden-references").returncode == 0
    assert pytest_run(project).returncode == 0

    (project / "show.toml").write_text((project / "show.toml").read_text() + "exposure = 3\n")
    changed = pytest_run(project)
    assert changed.returncode == 1
    assert "the scene changed" in changed.stdout
    assert (project / "tests/goldens.lock.html").exists()
