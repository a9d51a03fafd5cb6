"""The `golden_frames` fixture. Pytest loads this for every project, so it imports the renderer only when it is used."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from render_farm.core.errors import RenderFarmError

if TYPE_CHECKING:
    from render_farm.checks.golden.case import Subject
    from render_farm.checks.golden.check import CaseResult

DEFAULT_LOCK = "goldens.lock"

_OUTCOMES = pytest.StashKey[dict[Path, list["CaseResult"]]]()
_ACCEPTED = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("render-farm", "golden frames")
    group.addoption("--golden-accept", action="store_true", help="record the present pictures of the tests that run")
    group.addoption("--golden-references", action="store_true", help="when accepting, keep frames for reports")
    group.addoption("--golden-state-only", action="store_true", help="check no pixels, and open no adapter")
    group.addoption("--golden-adapter", metavar="TEXT", help="part of the name of the adapter to draw with")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[_OUTCOMES], config.stash[_ACCEPTED] = {}, []


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    for line in config.stash[_ACCEPTED]:
        terminalreporter.line(line)
    if config.getoption("golden_state_only"):
        terminalreporter.line("golden frames: pixels were not checked")


@pytest.fixture
def golden_frames(request: pytest.FixtureRequest) -> Callable[..., None]:
    """`golden_frames(SCENE, lock="goldens.lock", **settings)` fails unless the scene draws what the lock holds.

    Paths are relative to the test's file. Settings are those of `golden record`, such as `size="180x320"`, `seed=3`
    and `set=["vars.name=Ada"]`.
    """

    def guard(scene: str | Path, *, lock: str | Path = DEFAULT_LOCK, **settings: Any) -> None:
        __tracebackhide__ = True
        from render_farm.checks.golden.case import Subject

        folder = request.path.parent
        try:
            subject = Subject(str(scene), **{key: _as_locked(key, value) for key, value in settings.items()})
            subject = subject.for_lock(folder, (folder / lock).parent)
            act = _accept if request.config.getoption("golden_accept") else _check
            fault = act(folder / lock, subject, request.config)
        except RenderFarmError as error:
            fault = str(error)
        if fault:
            pytest.fail(fault, pytrace=False)

    return guard


def _as_locked(key: str, value: Any) -> Any:
    """As the command line would have given it."""
    if key in ("set", "font"):
        return tuple(map(str, value)) if isinstance(value, Sequence) and not isinstance(value, str) else (str(value),)
    if key in ("size", "viewport") and not isinstance(value, str):
        return "x".join(map(str, value))
    if key == "headroom":
        return float(value)
    return str(value) if key in ("fps", "duration", "frames", "at", "shutter") else value


def _accept(lock: Path, subject: "Subject", config: pytest.Config) -> None:
    from render_farm.checks.golden.record import record

    references, adapter = config.getoption("golden_references"), config.getoption("golden_adapter")
    (result,) = record(lock, [subject], references=references, adapter=adapter)
    if result.status != "unchanged":
        config.stash[_ACCEPTED].append(f"golden frames: {result.status} {result.name} {result.message}".rstrip())


def _check(lock: Path, subject: "Subject", config: pytest.Config) -> str | None:
    from render_farm.checks.golden.check import check
    from render_farm.checks.golden.lock import read_lock

    cases = [case for case in (read_lock(lock) if lock.exists() else ()) if case.subject == subject]
    if not cases:
        return f"{subject.name} is not in {lock}: record it with pytest --golden-accept"
    adapter, state_only = config.getoption("golden_adapter"), config.getoption("golden_state_only")
    (outcome,) = check(lock, cases, adapter=adapter, state_only=state_only)
    outcomes = config.stash[_OUTCOMES].setdefault(lock, [])
    outcomes.append(outcome)
    if outcome.passed:
        return None
    lines = [f"{outcome.name}: {outcome.explanation}", "to accept it: pytest --golden-accept"]
    if outcome.comparison:
        from render_farm.checks.golden.report import write_page

        try:
            lines.append(f"report: {write_page(None, lock, outcomes)}")
        except RenderFarmError as error:
            lines.append(f"no report: {error}")
    return "\n".join(lines)
