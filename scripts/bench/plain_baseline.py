"""The plain baseline: a decay pass, additive quads and a display pass on rgba16float, read back.

It draws the particles of our own simulation, one quad each. It reuses its buffers and reads without a copy.
"""

import functools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np
import wgpu

from render_farm.core.picture import Size
from render_farm.exact.hashes import digest
from render_farm.gpu.device import open_device
from render_farm.layers.fireworks.classic.paint import life_colours
from render_farm.layers.fireworks.classic.system import ClassicFireworks
from render_farm.scene.load import load_scene
from render_farm.scene.model import Scene
from scripts.bench.timing import Bench, timed

_FORMAT = "rgba16float"
_INSTANCE = {
    "array_stride": 32,
    "step_mode": "instance",
    "attributes": [
        {"format": kind, "offset": offset, "shader_location": place}
        for place, (kind, offset) in enumerate([("float32x2", 0), ("float32", 8), ("float32x3", 12), ("float32x2", 24)])
    ],
}
_ADD = {"src_factor": "one", "dst_factor": "one", "operation": "add"}


def plain_frames(scene: Scene, size: Size, count: int, adapter: str | None = None) -> Iterator[np.ndarray]:
    """Frames of a fireworks scene at 60 fps, as (height, width, 4) float16. Each is valid until the next."""
    system = ClassicFireworks(scene.layers[0], size)
    device = open_device(adapter).wgpu
    source = f"const ASPECT = {size.width / size.height};\n{Path(__file__).with_suffix('.wgsl').read_text()}"
    module = device.create_shader_module(code=source)

    def pipeline(vertex, fragment, buffers=(), blend=None):
        return device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "entry_point": vertex, "buffers": list(buffers)},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "entry_point": fragment, "targets": [{"format": _FORMAT, "blend": blend}]},
        )

    decay, display = pipeline("cover", "decay"), pipeline("cover", "display")
    quads = pipeline("quad", "spark", [_INSTANCE], {"color": _ADD, "alpha": _ADD})
    usage = "RENDER_ATTACHMENT | TEXTURE_BINDING | COPY_SRC"
    textures = [device.create_texture(size=(*size, 1), format=_FORMAT, usage=usage) for _ in range(3)]
    views = [texture.create_view() for texture in textures]
    groups = {
        (reader, index): device.create_bind_group(
            layout=reader.get_bind_group_layout(0), entries=[{"binding": 0, "resource": views[index]}]
        )
        for reader in (decay, display)
        for index in (0, 1)
    }
    row_bytes = -(-size.width * 8 // 256) * 256
    instances = device.create_buffer(size=32 << 16, usage="VERTEX | COPY_DST")
    staging = device.create_buffer(size=row_bytes * size.height, usage="MAP_READ | COPY_DST")

    def cover(encoder, reader, read_index, write_index):
        target = {"view": views[write_index], "load_op": "load", "store_op": "store"}
        render = encoder.begin_render_pass(color_attachments=[target])
        render.set_pipeline(reader)
        render.set_bind_group(0, groups[reader, read_index])
        render.draw(3)
        return render

    for number in range(count):
        moment = system.sky_at(Fraction(number, 60)).moment
        colours = life_colours(moment) * moment.level * moment.flicker
        records = np.vstack([moment.position, moment.size, colours, moment.velocity * 0.01]).T.copy()
        encoder = device.create_command_encoder()
        render = cover(encoder, decay, 1 - number % 2, number % 2)
        if len(records):
            device.queue.write_buffer(instances, 0, records)
            render.set_pipeline(quads)
            render.set_vertex_buffer(0, instances)
            render.draw(4, len(records))
        render.end()
        cover(encoder, display, number % 2, 2).end()
        encoder.copy_texture_to_buffer(
            {"texture": textures[2]}, {"buffer": staging, "bytes_per_row": row_bytes}, (*size, 1)
        )
        device.queue.submit([encoder.finish()])
        staging.map_sync(wgpu.MapMode.READ)
        yield np.frombuffer(staging.read_mapped(copy=False), np.float16).reshape(size.height, -1, 4)[:, : size.width]
        staging.unmap()


def plain_hashes(scene: Scene, size: Size, count: int, adapter: str | None = None) -> list[str]:
    return [digest([pixels]) for pixels in plain_frames(scene, size, count, adapter)]


@functools.cache
def plain_fps(bench: Bench) -> float | None:
    """Frames and hashes a second for the `fireworks` preset: the yardstick of the other systems."""
    if not bench.baselines:
        return None
    scene = load_scene("fireworks")
    return bench.frame_count / timed(lambda: plain_hashes(scene, bench.size, bench.frame_count, bench.adapter)).wall_s
