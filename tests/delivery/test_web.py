"""The formats for the web, read back by ffmpeg and mediainfo, and played in Chromium."""

import base64
import io
import json
import shutil
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from render_farm import Clip, Delivery, InputError, Music, Picture, Size, encode, load_scene, render, verify
from render_farm.cli.main import run
from render_farm.delivery.damage import is_broken
from render_farm.exact.colour import srgb_to_linear
from tests.delivery.support import decoded, decoded_420, ffmpeg, ffprobe, outside, patches, write_exr

NTSC = Fraction(30000, 1001)
SMALL, CLIP = Picture(Size(96, 64)), Clip(range(8, 15), Fraction(2))  # Two chunks.
NAMES = ["a.webm", "av1:a.mp4", "av1-sdr:b.mp4", "a.webp", "a.gif", "##.jpg"]
AUTHORED = np.array([(255, 255, 255), (255, 0, 0), (29, 161, 242), (255, 153, 0), (18, 52, 86)])
PAGE = np.array([0, 128, 64])


def placed(folder, names):
    return [f"{format}{colon}{folder / name}" for format, colon, name in (name.rpartition(":") for name in names)]


@pytest.fixture(scope="module")
def swatches(tmp_path_factory):
    """Opaque colours, then a half-clear red and nothing. A pixel counts the frames, so that none equals the last."""
    folder = tmp_path_factory.mktemp("swatches")
    pixels = patches([*srgb_to_linear(AUTHORED / 255), (1, 0, 0), (0, 0, 0)])
    pixels[:, -64:-32] *= 0.5
    pixels[:, -32:] = 0
    ours = json.dumps({"renderer": "render-farm test", "range": "sdr", "transparent": True})
    for number in range(64):
        pixels[0, number] = (0, 0, 0, 1)
        write_exr(folder / f"in/{number}.exr", pixels, renderFarm=ours)
    ffmpeg("-f", "lavfi", "-i", "sine=d=3", folder / "music.wav")
    encode(folder / "in", placed(folder, [*NAMES[:-1], "a.jpg"]), Delivery(music=Music(folder / "music.wav")), fps=NTSC)
    return folder


@pytest.mark.parametrize(
    ("name", "codec", "audio", "tags"),
    [
        ("a.webm", "vp9", "opus", "bt709 iec61966-2-1 bt709"),
        ("a.mp4", "av1", "aac", "bt2020 smpte2084 bt2020nc"),
        ("b.mp4", "av1", "aac", "bt709 iec61966-2-1 bt709"),
    ],
)
def test_video_has_its_tags_count_length_and_sound(swatches, name, codec, audio, tags):
    probed = ffprobe(swatches / name)
    video, sound = probed["streams"]
    assert (video["codec_name"], sound["codec_name"], video["nb_read_frames"]) == (codec, audio, "64")
    assert [video[f"color_{tag}"] for tag in ("primaries", "transfer", "space")] == tags.split()
    assert float(probed["format"]["duration"]) == pytest.approx(64 / NTSC, abs=0.01)
    assert json.loads(outside("mediainfo", "--Output=JSON", swatches / name))["media"]["track"][1]["FrameCount"] == "64"
    report = verify(swatches / name)
    assert (report.faults, report.facts["codec"], report.provenance["fps"]) == ([], codec, "30000/1001")


@pytest.mark.parametrize("name", ["a.webm", "b.mp4"])
def test_brand_colours_come_back(swatches, name):
    rgb = decoded(swatches / name, "rgb24", "-sws_flags", "accurate_rnd+full_chroma_int").reshape(64, 32, 224, 3)
    assert np.abs(rgb[-1, 16, 16:160:32] - AUTHORED).max() <= 3


def test_av1_is_hdr10(swatches):
    luma, cb, cr = decoded_420(swatches / "a.mp4", "yuv420p10le", (224, 32))
    assert (
        np.abs(
            np.array([luma[-1, 16, 16], luma[-1, 16, 48], cb[-1, 8, 24], cr[-1, 8, 24]]) - (573, 392, 438, 608)
        ).max()
        <= 2
    )
    ffmpeg("-i", swatches / "a.mp4", "-map", "0:v", "-c", "copy", swatches / "bare.obu")
    for place in (
        ffprobe(swatches / "a.mp4")["streams"][0],
        ffprobe(swatches / "bare.obu", "-show_frames")["frames"][0],
    ):
        stated = {name: value for entry in place["side_data_list"] for name, value in entry.items()}
        assert (stated["max_content"], Fraction(stated["max_luminance"])) == (203, 1000)
        assert float(Fraction(stated["red_x"])) == pytest.approx(0.68, abs=1e-4)


@pytest.mark.parametrize("name", ["a.webp", "a.gif", "a.jpg"])
def test_pictures_pass_with_their_length_and_provenance(swatches, name):
    report = verify(swatches / name)
    assert (report.faults, report.provenance["size"]) == ([], "224x32")
    if name != "a.jpg":
        assert report.facts["duration_s"] == pytest.approx(64 / NTSC, abs=0.006)
        assert report.flashes["loops"]
    if name != "a.webp":  # Which ffmpeg cannot decode.
        rgb = decoded(swatches / name, "rgb24", "-vsync", "0").reshape(-1, 32, 224, 3)
        assert len(rgb) == report.facts["frames"] == (1 if name == "a.jpg" else 64)
        assert np.abs(rgb[-1, 16, 16:160:32] - AUTHORED).max() <= 2


def test_chromium_plays_them_with_their_colours_and_alpha(swatches):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    names = ["a.webm", "a.webp", "b.mp4", "a.gif", "a.jpg", "a.mp4"]
    # As data, since a script may not look into a video from another file.
    sources = {name: base64.b64encode((swatches / name).read_bytes()).decode() for name in names}
    tags = (
        f'<video muted src="data:video/{name[2:]};base64,{sources[name]}"></video>'
        if name.endswith(("webm", "mp4"))
        else f'<img src="{name}">'
        for name in names
    )
    style = (
        f"<style>body {{ margin: 0; background: rgb{tuple(PAGE.tolist())} }} video, img {{ display: block }}</style>"
    )
    (swatches / "page.html").write_text(style + "".join(tags))
    play = """() => Promise.all([...document.querySelectorAll("video")].map(async video => {
        const ended = new Promise((resolve, reject) => { video.onended = resolve; video.onerror = reject; });
        await video.play();
        await ended;
        return [video.duration, video.webkitDecodedFrameCount, video.webkitAudioDecodedByteCount > 0];
    }))"""
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(viewport={"width": 224, "height": 192})
        page.goto((swatches / "page.html").as_uri())
        played = page.evaluate(play)
        transfers = page.evaluate(
            "[...document.querySelectorAll('video')].map(v => new VideoFrame(v).colorSpace.transfer)"
        )
        shown = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)[16::32, 16::32]
    assert played == [[pytest.approx(64 / NTSC, abs=0.02), 64, True]] * 3
    for name, row in zip(names[:-1], shown, strict=False):
        # Without a GPU, Chromium gives BT.709's Cb a weight of 2 in blue, not 2.11.
        assert (np.abs(row[:5] - AUTHORED) <= (3, 3, 12)).all(), name
    for row in shown[:2]:
        assert np.abs(row[5:] - [(PAGE + AUTHORED[1]) / 2, PAGE]).max() <= 4
    assert transfers == ["iec61966-2-1", "iec61966-2-1", "pq"]
    assert shown[-1, 1:3].argmax(axis=1).tolist() == [0, 2]


@pytest.mark.parametrize("name", ["a.webm", "a.mp4", "a.webp", "a.gif", "a.jpg"])
def test_a_cut_file_is_broken_and_fails(swatches, tmp_path, name):
    data = (swatches / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 9 // 10])
    assert verify(tmp_path / name).faults
    # A WebP's provenance is at its end, and with it goes the proof that it is ours.
    assert (is_broken(swatches / name), is_broken(tmp_path / name)) == (False, name != "a.webp")


def test_each_resumes_and_works_in_a_batch_with_the_same_bytes(tmp_path, monkeypatch):
    monkeypatch.setattr("render_farm.farm.scheduler.local.core_count", lambda: 1)  # So the first chunk ends first.

    def interrupt(done, total):
        if done == total:
            raise KeyboardInterrupt

    scene, outputs, totals = load_scene("fireworks"), placed(tmp_path / "one", NAMES), set()
    with pytest.raises(KeyboardInterrupt):
        render(scene, outputs, SMALL, CLIP, progress=interrupt)
    render(scene, outputs, SMALL, CLIP, progress=lambda done, total: totals.add(total))
    assert max(totals) < len(CLIP.frames)
    job = {
        "version": 1,
        "scenes": ["fireworks"],
        "size": "96x64",
        "fps": 2,
        "frames": "8-14",
        "outputs": placed(tmp_path / "two", NAMES),
    }
    (tmp_path / "job.toml").write_text("\n".join(f"{name} = {json.dumps(value)}" for name, value in job.items()))
    assert run(["batch", str(tmp_path / "job.toml"), "--workers", "1"]) == 0
    files = list((tmp_path / "one").glob("[!.]*"))
    assert len(files) == 12
    for path in files:
        assert path.read_bytes() == (tmp_path / "two" / path.name).read_bytes(), path.name


def test_a_gif_is_never_faster_than_browsers_play(tmp_path, caplog):
    render(load_scene("fireworks"), tmp_path / "a.gif", SMALL, Clip(range(120, 132)))
    assert "one frame in 2" in caplog.text
    assert [verify(tmp_path / "a.gif").facts[name] for name in ("frames", "duration_s")] == [6, 0.2]
    with pytest.raises(InputError, match=r"over the limit.*--target web"):
        render(load_scene("fireworks"), tmp_path / "b.webp")
