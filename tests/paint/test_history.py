"""What the painter keeps between frames never shows: a frame in a run has the bits of that frame alone."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from render_farm.core.errors import InputError
from render_farm.drawing.paint import builders as make
from render_farm.drawing.paint.painting import Backdrop, CrossFade, DrawList, Field, Ghosted, Painting
from render_farm.gpu.paint import masks, tiles
from render_farm.gpu.paint.ghost import first_tick
from render_farm.gpu.paint.rasteriser import Rasteriser
from tests.paint.support import BLACK, DUSK, WHITE, Studio, draw, encoded, menagerie, same_bits

FIELD = Field(((0.1, 0.1, 0.2), (0, 0.5, 0.7), (1, 0.9, 0)), 3, 2.2, octaves=3, warp=0.4, levels=4)


def drifting(tick):
    return Backdrop(((0.2 + tick // 2 % 7 / 20, (0.1, 0.0, 0.3)), (0.8, (0.4, 0.2, 0.0))), band=(0.1, (0, 0.3, 0)))


BACKGROUNDS = {
    "still": lambda tick: DUSK,
    "drifting": drifting,
    "field": lambda tick: replace(FIELD, offset=(tick // 2 / 50, 0)),
    "none": lambda tick: None,
}


def comet(background):
    def draw_list_at(tick):
        return DrawList(
            background(tick), [make.discs([(tick * 3.1 % 90, 20 + tick % 31)], 6, (1, 0.7, 0.2), 0.6, soft=True)]
        )

    return draw_list_at


def ghosted(background, ticks, key=None):
    return Ghosted(comet(BACKGROUNDS[background]), 0.3, Fraction(ticks) / 60, key)


@pytest.mark.parametrize("background", ["still", "none"])
def test_repainting_what_changed_equals_painting_it_all(device, background):
    rng, studio = np.random.default_rng(0), Studio(device, transparent=True, band_px=32)
    batches = menagerie(0)
    for step in range(1, 25):
        index = step % len(batches)
        moved = batches[index].styled(transform=make.place(rng.uniform(-9, 9, (1, 2)))[0])
        batches = [
            *batches[:index],
            moved if step % 3 else menagerie(step)[index][: -1 if index < 8 else None],
            *batches[index + 1 :],
        ]
        painting = Painting(DrawList(BACKGROUNDS[background](step), batches[step % 7 == 0 :]))
        assert same_bits(studio.draw(painting), draw(device, painting, transparent=True)), step


@pytest.mark.parametrize("background", BACKGROUNDS)
def test_a_ghosted_frame_alone_equals_that_frame_in_any_run(device, background):
    studio = Studio(device, transparent=True, band_px=32)
    # Whole ticks, halves, repeats, steps back and long jumps, around the start of the second epoch.
    for ticks in [0, 1, 2, 2.5, 3, 3, 2, 14, 15, 57.5, 59, 59.5, 60, 61, 62.5, 62, 65, 9]:
        painting = Painting(ghosted(background, ticks))
        assert same_bits(studio.draw(painting), draw(device, painting, transparent=True)), ticks


def test_cuts_fades_and_beds_equal_their_frames_alone(device):
    def coat(name, tick):
        return comet(BACKGROUNDS[name])(tick)

    title = [make.discs([(30, 30)], 12, WHITE, 0.5, soft=True)]
    paintings = [
        Painting(ghosted("still", 4, "a")),
        Painting(CrossFade(ghosted("still", 5, "a"), ghosted("drifting", 0, "b"), 0.1)),
        Painting(CrossFade(ghosted("still", 6.5, "a"), ghosted("drifting", 1.5, "b"), 0.6)),
        Painting(ghosted("drifting", 3, "b")),
        Painting(ghosted("drifting", 4, "b"), over=title),
        Painting(ghosted("drifting", 5, "b")),
        Painting(CrossFade(ghosted("drifting", 6, "b"), coat("field", 0), 0.3)),
        *(Painting(CrossFade(coat("field", tick), coat("still", tick), 0.5)) for tick in (0, 1, 2)),
        *(Painting(CrossFade(coat("none", 1), coat("drifting", tick), 0.5)) for tick in (1, 2, 8)),
        Painting(coat("field", 2)),
        Painting(coat("none", 3)),
        Painting(ghosted("none", 7, "c")),
        Painting(coat("still", 3)),
    ]
    studio = Studio(device, transparent=True)
    for index, painting in enumerate(paintings):
        assert same_bits(studio.draw(painting), draw(device, painting, transparent=True)), index


@pytest.mark.parametrize("look", [{}, {"opacity": 0.5}, {"blend": "multiply"}])
def test_a_still_layer_is_laid_alike_once_its_tiles_are_surveyed(each_device, look):
    water = make.boxes(make.place([(0, 0)]), (0, 45, 75, 70), (0.1, 0.2, 0.9))
    city = Painting(DrawList(None, [water, make.discs([(50, 25)], 19, WHITE)]), **look)
    studio = Studio(each_device, band_px=32)
    for tick in range(6):
        under = Painting(DrawList(None, [make.discs([(tick * 12, 30)], 25, (1, 0.5, 0))]))
        assert same_bits(studio.draw(under, city), draw(each_device, under, city)), tick


def test_a_fade_mixes_encoded_values(device):
    sides = ghosted("still", 9.5), comet(BACKGROUNDS["field"])(3)
    outgoing, incoming = (encoded(draw(device, Painting(side))) for side in sides)
    assert (
        np.abs(encoded(draw(device, Painting(CrossFade(*sides, 0.3)))) - (0.7 * outgoing + 0.3 * incoming)).max() < 1e-3
    )


@pytest.mark.parametrize(("persistence", "gain"), [(0.6, 2.5), (0.85, 6.67)])
def test_still_light_settles_at_the_saver_formats_gain(device, persistence, gain):
    coat = DrawList(BLACK, [make.boxes(make.place([(0, 0)]), (0, 0, 9, 9), WHITE, 0.1).styled(blend="lighter")])
    frame = draw(device, Painting(Ghosted(lambda tick: coat, persistence, Fraction(1))), size=(9, 9))
    assert encoded(frame) == pytest.approx(0.1 * gain, abs=1e-3)


def test_a_ghost_decays_by_each_coats_persistence_and_leaves_nothing(device):
    def draw_list_at(tick):
        return DrawList(BLACK, [make.discs([(8, 8)], 20, WHITE, tick == 0)], persistence=0.8 if tick == 1 else None)

    studio = Studio(device, (9, 9))
    levels = [
        encoded(studio.draw(Painting(Ghosted(draw_list_at, 0.5, Fraction(tick, 60))))).max() for tick in (1, 2, 3, 14)
    ]
    assert levels == pytest.approx([0.8, 0.4, 0.2, 0], rel=1e-3, abs=0)


@pytest.mark.parametrize(("persistence", "warm_up"), [(0.6, 11), (0.85, 35), (0.9, 53), (0.95, 109)])
def test_a_seek_replays_at_least_the_formats_warm_up_and_at_most_12_seconds(persistence, warm_up):
    replayed = [tick - first_tick(tick, persistence) for tick in range(5_000_000, 5_000_700)]
    assert min(replayed) == warm_up
    assert max(replayed) < 12 * 60


def test_only_the_tiles_of_what_moved_are_painted_again(device, monkeypatch):
    studio, regions, paint = Studio(device), [], Rasteriser.paint
    monkeypatch.setattr(Rasteriser, "paint", lambda self, call: regions.append(call.region) or paint(self, call))
    still = make.discs([(40, 40)], 30, WHITE, 0.2)
    for x in (8, 24, 24):
        studio.draw(Painting(DrawList(DUSK, [still, make.discs([(x, 8)], 3, WHITE)])))
    assert [int(region.sum()) for region in regions] == [25, 2, 0]


def test_a_drifting_field_is_painted_again_only_where_its_levels_may_have_moved(device, monkeypatch):
    size, regions, paint = (200, 150), [], Rasteriser.paint
    fields = [Field(FIELD.colours, 3, 0.7, (step / 60, 0), levels=3) for step in range(6)]
    fields += [replace(fields[-1], colours=FIELD.colours[::-1]), replace(fields[0], levels=0), fields[1]]
    expected = [draw(device, Painting(DrawList(field)), size=size) for field in fields]
    monkeypatch.setattr(Rasteriser, "paint", lambda self, call: regions.append(call.region) or paint(self, call))
    studio = Studio(device, size, band_px=96)
    for field, alone in zip(fields, expected, strict=True):
        assert same_bits(studio.draw(Painting(DrawList(field))), alone)
    assert not device.is_software or all(0 < region.mean() < 0.5 for region in regions[1:6])


@pytest.mark.parametrize(("module", "limit", "value"), [(masks, "MAX_MASKS", 150), (tiles, "MAX_ITEMS", 700)])
def test_a_frame_too_full_for_one_go_is_painted_in_parts(device, monkeypatch, module, limit, value):
    painting = Painting(DrawList(DUSK, menagerie(1)))
    whole, parts, paint = draw(device, painting), [], Rasteriser._paint_region
    monkeypatch.setattr(module, limit, value)
    monkeypatch.setattr(Rasteriser, "_paint_region", lambda *arguments: parts.append(paint(*arguments)))
    assert same_bits(draw(device, painting), whole)
    assert len(parts) > 1


def test_a_frame_that_fails_in_a_later_layer_spoils_no_other(each_device):
    def disc(x):
        return Painting(DrawList(DUSK, [make.discs(np.array([(x, 30)]), 9, WHITE)]))

    crowd = Painting(DrawList(None, [make.discs(np.full((60_001, 2), 8), 4, WHITE, soft=True)]))
    studio, moved = Studio(each_device), disc(50)
    studio.draw(disc(20))
    with pytest.raises(InputError):
        studio.draw(moved, crowd)
    assert same_bits(studio.draw(moved), draw(each_device, moved))
