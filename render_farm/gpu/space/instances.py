"""Puts a Space's batches on the device: its styles, and one list of instances with the meshes first."""

import itertools
from collections.abc import Sequence

import numpy as np

from render_farm.core.arrays import F32, Array
from render_farm.drawing.particles.batch import Emission, ParticleBatch
from render_farm.drawing.space import IMAGE_SIDE, Batch, Instances, Style
from render_farm.exact.colour import REC709_TO_REC2020
from render_farm.exact.maths import transform
from render_farm.gpu.buffers import Buffer, ReadableBuffer
from render_farm.gpu.canvas import Band
from render_farm.gpu.commands import Commands
from render_farm.gpu.device import Device
from render_farm.gpu.particles.layouts import INSTANCE, RAMP_VECTORS, STYLE_VECTORS
from render_farm.gpu.particles.store import ParticleStore
from render_farm.gpu.space import layouts
from render_farm.gpu.space.framing import SHADOW_SAMPLES, Casters
from render_farm.gpu.space.points import tap_settings
from render_farm.gpu.textures import Texels


class InstanceList:
    def __init__(self, device: Device) -> None:
        self._device = device
        self.instances = Buffer(device, "particles")
        self.styles = Buffer(device, "particle styles")
        self.ramps = Texels(device, "particle styles")
        self.images = Texels(device, "images of sprites")
        self.stores: dict[Emission, ParticleStore] = {}
        self._style_numbers: dict[Style, int] = {}
        self._shown_images: list[F32] = []
        self._samples = ReadableBuffer(device, 16 * SHADOW_SAMPLES)

    def write(self, batches: Sequence[Batch], points: Sequence[ParticleBatch], band: Band) -> list[Casters]:
        """Brings all particles up to the moment, and lists `batches`. Gives those that cast shadows."""
        if any(batch.style not in self._style_numbers for batch in (*batches, *points)):
            self._write_styles([batch.style for batch in (*batches, *points)])
        firsts = [0, *itertools.accumulate(batch.count for batch in batches)]
        self.instances.reserve(firsts[-1] * INSTANCE.itemsize)
        placed = list(zip(batches, firsts, strict=False))
        for is_given, group in itertools.groupby(placed, lambda pair: isinstance(pair[0], Instances)):
            if is_given:
                self._upload([(batch, first) for batch, first in group if isinstance(batch, Instances)])
        listed = [(batch, first) for batch, first in placed if isinstance(batch, ParticleBatch)]
        samples = self._step(listed, points, band)
        return [
            Casters(batch.position[:, :: _stride(batch)], batch.count, float(np.max(batch.size)) * batch.style.widest)
            if isinstance(batch, Instances)
            else Casters(
                samples[batch.emission], batch.count, float(batch.emission.emitter["size"][1]) * batch.style.widest
            )
            for batch in batches
            if _casts(batch)
        ]

    def _upload(self, placed: Sequence[tuple[Instances, int]]) -> None:
        start = placed[0][1]
        records = np.ones(sum(batch.count for batch, _ in placed), INSTANCE)
        for batch, first in placed:
            own = records[first - start : first - start + batch.count]
            own["position"], own["reach"], own["style"] = (
                batch.position.T,
                np.transpose(batch.reach),
                self._style_numbers[batch.style],
            )
            own["size"], own["angle"], own["life"], own["variant"] = batch.size, batch.angle, batch.life, batch.variant
            own["tail"], own["head"] = np.broadcast_to(
                batch.fade if batch.style.form == "ribbon" else 0.0, (2, batch.count)
            )
        self._device.wgpu.queue.write_buffer(self.instances.wgpu, start * INSTANCE.itemsize, records.view(np.uint8))

    def _step(
        self, listed: Sequence[tuple[ParticleBatch, int]], points: Sequence[ParticleBatch], band: Band
    ) -> dict[Emission, Array]:
        """Gives some positions of each batch that casts shadows."""
        wanted = [batch.emission for batch in (*(batch for batch, _ in listed), *points)]
        self.stores = {emission: self.stores[emission] for emission in wanted if emission in self.stores}
        if not wanted:
            return {}
        self.stores |= {
            emission: ParticleStore(self._device, emission) for emission in wanted if emission not in self.stores
        }
        casters = [batch for batch, _ in listed if _casts(batch)]
        first_samples = {batch.emission: place * SHADOW_SAMPLES for place, batch in enumerate(casters)}
        if 16 * SHADOW_SAMPLES * len(casters) > self._samples.wgpu.size:
            self._samples = ReadableBuffer(self._device, 32 * SHADOW_SAMPLES * len(casters))
        bound = {"instances": self.instances, "ramps": self.ramps, "samples": self._samples}
        commands = Commands(self._device)
        for batch, first in (*listed, *((batch, None) for batch in points)):
            store = self.stores[batch.emission]
            store.prepare(
                commands,
                batch,
                band,
                style=self._style_numbers[batch.style],
                first_instance=first or 0,
                first_sample=first_samples.get(batch.emission, 0),
                sample_stride=_stride(batch) * _casts(batch),
                **tap_settings(batch),
            )
            if first is not None:
                store.write_instances(commands, batch.live, band, **bound)
        if not casters:
            commands.submit()
            return {}
        self._samples.fetch([commands.encoder.finish()])
        places = self._samples.read().view(np.float32).reshape(-1, 4)[:, :3].copy()
        self._samples.release()
        return {
            batch.emission: places[first_samples[batch.emission] :][: -(-batch.count // _stride(batch))].T
            for batch in casters
        }

    def _write_styles(self, used: Sequence[Style]) -> None:
        styles = list(dict.fromkeys(used))
        self._style_numbers = {style: number for number, style in enumerate(styles)}
        images = list({id(style.image): style.image for style in styles if style.image is not None}.values())
        image_numbers = {id(image): number for number, image in enumerate(images, 1)}
        if list(map(id, images)) != list(map(id, self._shown_images)) and images:
            self._shown_images = images
            self.images.write([_with_smaller_levels(image) for image in images])
        records = [
            (
                style.proportions,
                layouts.FORMS.index(style.form),
                layouts.SHADINGS.index(layouts.shading_of(style)),
                style.tumble,
                style.roughness,
                style.grid_m and 1 / style.grid_m,
                style.noise,
                style.metal,
                style.round,
                image_numbers.get(id(style.image), 0),
                style.is_aligned,
                style.casts_shadow,
                style.is_additive,
            )
            for style in styles
        ]
        self.styles.write(np.array(records, layouts.STYLE))
        ramps = np.ones((len(styles), STYLE_VECTORS, 4), np.float32)
        for own, style in zip(ramps, styles, strict=True):
            own[:RAMP_VECTORS] = style.ramp.reshape(-1, 4)
            own[RAMP_VECTORS : RAMP_VECTORS + len(style.palette), :3] = np.reshape(style.palette, (-1, 3))
        self.ramps.write([ramps])


def _casts(batch: Batch) -> bool:
    return batch.style.is_mesh and batch.style.casts_shadow


def _stride(batch: Batch) -> int:
    return -(-batch.count // SHADOW_SAMPLES)


def _with_smaller_levels(image: F32) -> F32:
    """In Rec.2020, as the light that it multiplies is."""
    level = image.copy()
    level[..., :3] = np.moveaxis(transform(REC709_TO_REC2020, np.moveaxis(image[..., :3], -1, 0)), 0, -1).clip(0)
    levels = np.zeros((IMAGE_SIDE, 2 * IMAGE_SIDE, 4), np.float32)
    for _ in range(layouts.IMAGE_LEVELS):
        left = 2 * (IMAGE_SIDE - len(level))
        levels[: len(level), left : left + len(level)] = level
        level = (level[::2, ::2] + level[::2, 1::2] + (level[1::2, ::2] + level[1::2, 1::2])) * np.float32(0.25)
    return levels
