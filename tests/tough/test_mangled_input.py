"""Damaged input is drawn, or refused in one line. It never ends in a traceback."""

import pytest

from render_farm.cli.main import run
from tests.tough.mangling import MANGLERS, mangled

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")

# A case of a lock, or a variant of a job, fails by itself and leaves the others to go on.
MAY_FAIL = ("lock", "job")


@pytest.mark.parametrize("kind", MANGLERS)
def test_damage_gets_a_message(kind, tmp_path, capsys):
    refusals = 0
    for seed in range(12):
        exit_code = run(mangled(kind, seed, tmp_path))
        errors = [
            line for line in capsys.readouterr().err.splitlines() if not line.startswith(("warning:", "adapter:"))
        ]
        assert exit_code in ((0, 1, 2) if kind in MAY_FAIL else (0, 2)), (seed, errors)
        if exit_code == 2:
            refusals += 1
            assert errors, seed
            assert all(line.startswith("error: ") for line in errors), (seed, errors)
            assert len(errors) == 1 or kind == "job", (seed, errors)
    assert refusals
