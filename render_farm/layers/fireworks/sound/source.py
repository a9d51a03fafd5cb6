"""A show as a source of sound."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from render_farm.core.arrays import F32
from render_farm.core.picture import Size
from render_farm.exact.hashes import digest, uniform3
from render_farm.exact.maths import power
from render_farm.layers.fireworks.model.layer import FireworksLayer
from render_farm.layers.fireworks.sound.events import EventKind, SoundEvent, event_steps
from render_farm.layers.fireworks.sound.model import MAX_SAMPLE_S, ShellSounds, sample_of
from render_farm.layers.fireworks.sound.voices import VARIANTS, Voice, smoothed, synthesised
from render_farm.layers.fireworks.system import system_of
from render_farm.layers.fireworks.world import between
from render_farm.scene.assets import Asset
from render_farm.sound.track import SAMPLE_RATE, panned, sample_at

_KINDS = get_args(EventKind)
_LONGEST_S = 2 * MAX_SAMPLE_S  # That an event is heard for.
# Sound takes this long from the front of a show 520 m away, and from its back.
_SHORTEST_DELAY_S, _LONGEST_DELAY_S = 1.5, 2.5
_LOWEST_PITCH, _HIGHEST_PITCH = 0.7, 1.4


@dataclass(frozen=True)
class ShowSound:
    layer: FireworksLayer
    size: Size
    settings: ShellSounds

    @property
    def provenance(self) -> dict[str, Any]:
        """The scene's digest and the size decide the events."""
        return {"fireworks": digest([self.settings.model_dump_json().encode()])}

    def blocks(self, first: int) -> Iterator[F32]:
        """Every sample is the sum of its events in their order, so it is the same wherever the blocks start."""
        system: Any = system_of(self.layer, self.size)
        reach_s = _LONGEST_S + _LONGEST_DELAY_S
        steps = event_steps(system.show, self.layer.loop, first / SAMPLE_RATE - reach_s)
        ahead, planned_s = np.zeros((2, sample_at(reach_s + 2)), np.float32), -math.inf
        for start in itertools.count(first, SAMPLE_RATE):
            while planned_s * SAMPLE_RATE < start + SAMPLE_RATE + 1:
                planned_s, events = next(steps)
                for event in events:
                    delay_s = between((_SHORTEST_DELAY_S, _LONGEST_DELAY_S), event.depth) * self.settings.delay
                    at = sample_at(event.time_s + delay_s) - start
                    for wave in self._waves(event):
                        heard = wave[:, max(0, -at) : sample_at(_LONGEST_S)]
                        ahead[:, max(0, at) : max(0, at) + heard.shape[1]] += heard
            yield ahead[:, :SAMPLE_RATE].copy()
            ahead[:, :-SAMPLE_RATE], ahead[:, -SAMPLE_RATE:] = ahead[:, SAMPLE_RATE:], 0

    def _waves(self, event: SoundEvent) -> Iterator[F32]:
        """Larger shells are louder and deeper, and distant ones fainter and duller. No two are quite alike."""
        if (chosen := getattr(self.settings, "break_" if event.kind == "break" else event.kind)) == ():
            return
        pick, detune, offset = uniform3(event.seed, _KINDS.index(event.kind), 0).tolist()
        if chosen is None:
            voice = synthesised(event.kind, int(pick * VARIANTS))
        else:
            voice = _recorded(chosen[int(pick * len(chosen))])
        if chosen is None and event.kind in ("crackle", "hiss"):
            voice = _sustained(voice, event.duration_s, offset)
        else:
            pitch = power(event.size, -0.3) * (0.94 + 0.12 * detune)
            voice = _repitched(voice, min(max(pitch, _LOWEST_PITCH), _HIGHEST_PITCH))
        wave = panned(voice.direct, event.pan * self.settings.width) + voice.diffuse * np.float32(self.settings.width)
        yield (smoothed(wave, 1 + int(3 * event.depth)) * (event.size / (1 + event.depth / 2))).astype(np.float32)
        if chosen is None and event.kind == "lift" and event.duration_s:  # The tail burns on the way up.
            yield from self._waves(event._replace(kind="hiss", size=0.6 * event.size, seed=event.seed + 1))


@functools.lru_cache(64)
def _recorded(file: Asset) -> Voice:
    left, right = sample_of(file)
    return Voice((left + right) * np.float32(math.sqrt(0.5)), np.stack([left - right, right - left]) / 2)


def _repitched(voice: Voice, pitch: float) -> Voice:
    places = np.arange(int((len(voice.direct) - 1) / pitch)) * pitch
    before = places.astype(np.intp)
    share = (places - before).astype(np.float32)
    return Voice(*(part.take(before, -1) * (1 - share) + part.take(before + 1, -1) * share for part in voice))


def _sustained(texture: Voice, duration_s: float, offset: float) -> Voice:
    """A stretch of it that swells quickly and dies away."""
    count = max(sample_at(min(1.25 * duration_s, _LONGEST_S)), 480)
    life = np.arange(count) / count
    envelope = (np.minimum(1, 6 * life) * (1 - life * life) * (1 - life * life)).astype(np.float32)
    places = np.arange(count) + int(offset * len(texture.direct))
    return Voice(*(part.take(places, -1, mode="wrap") * envelope for part in texture))
