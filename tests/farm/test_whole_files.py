import errno
import fcntl
import json
from xml.etree import ElementTree

import pytest

from render_farm.core.errors import InputError, MachineError
from render_farm.core.files import refuse_inputs, write_whole
from render_farm.core.locks import BusyError, locked
from render_farm.core.reports import write_report


def test_replacing_follows_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_bytes(b"old")
    real.chmod(0o640)
    link.symlink_to(real)
    write_whole(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and real.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("data", "parse"), [(b'{"a": 1}', json.loads), (b"<a>1</a>\n", ElementTree.fromstring)])
def test_a_report_replaces_only_an_unedited_report(tmp_path, data, parse):
    path = tmp_path / "report"
    write_report(path, data)
    write_report(path, data)
    parse(path.read_bytes())
    for theirs in (path.read_bytes().replace(b"1", b"2", 1), path.read_bytes() + b"note", b"mine"):
        path.write_bytes(theirs)
        with pytest.raises(InputError, match="not a report of ours"):
            write_report(path, data)
        assert path.read_bytes() == theirs
    write_report(path, data, unsealed=b"mine")


def test_an_input_is_known_under_any_name(tmp_path):
    (logo := tmp_path / "logo.png").write_bytes(b"x")
    (link := tmp_path / "link.png").symlink_to(logo)
    refuse_inputs([tmp_path / "new.png"], [logo, tmp_path / "absent"])
    with pytest.raises(InputError, match="is an input"):
        refuse_inputs([link], [logo])


def test_a_lock_holds_through_a_link_and_leaves_nothing(tmp_path):
    (link := tmp_path / "link").symlink_to(tmp_path / "real")
    with locked(tmp_path / "real"), pytest.raises(BusyError), locked(link, wait=False):
        pass
    assert list(tmp_path.iterdir()) == [link]


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS])
def test_a_disk_without_locks_is_named(tmp_path, monkeypatch, code):
    def refuse(*_):
        raise OSError(code, "no")

    monkeypatch.setattr(fcntl, "flock", refuse)
    with pytest.raises(MachineError, match="no file locks"), locked(tmp_path / "a"):
        pass
