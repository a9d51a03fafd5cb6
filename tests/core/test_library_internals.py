"""Each of these fails when a library changes something private that we lean on."""

import threading
from importlib.metadata import requires

import cffi
import numpy as np
import pytest

from render_farm.gpu.buffers import ReadableBuffer
from render_farm.gpu.cffi_patch import patch_parser


def test_wgpu_has_an_upper_bound():
    assert [line for line in requires("render-farm") if line.startswith("wgpu") and "<" in line]


def test_a_promise_of_wgpu_s_has_an_event_that_is_set_when_it_is_kept(device):
    promise = device.wgpu.create_buffer(size=4, usage="MAP_READ | COPY_DST").map_async("READ")
    assert isinstance(promise._thread_event, threading.Event)
    assert promise._thread_event.wait(30)
    promise.sync_wait()


def test_wgpu_s_private_read_mode_maps_without_a_submit(device, monkeypatch):
    buffer = ReadableBuffer(device, 4)
    device.wgpu.queue.write_buffer(buffer.wgpu, 0, np.uint32([7]))
    buffer.fetch()
    monkeypatch.setattr(type(device.wgpu.queue), "submit", lambda *_: pytest.fail("it submitted"))
    assert buffer.read().view(np.uint32)[0] == 7


def patched(wrap):
    ffi = cffi.FFI()
    ffi.cdef("typedef short narrow; typedef long long wide;")
    ffi._parser._parse = wrap(ffi._parser, ffi._parser._parse)
    patch_parser(ffi._parser)
    return ffi


def test_the_cffi_patch_declares_only_the_typedefs_in_a_name(device):
    from wgpu.backends.wgpu_native._ffi import ffi

    seen = []
    spied = patched(lambda parser, parse: lambda source: seen.append(list(parser._declarations)) or parse(source))
    assert spied.sizeof("wide[3]") == 24
    assert seen == [["typedef wide"]]
    assert ffi._parser._parse.__name__ == "parse_with_few_typedefs"


def test_the_cffi_patch_stands_aside_for_a_parser_that_needs_every_typedef():
    ffi = patched(lambda parser, parse: lambda source: parser._declarations["typedef narrow"] and parse(source))
    assert ffi.sizeof("wide[3]") == 24
