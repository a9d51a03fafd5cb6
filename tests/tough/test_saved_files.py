"""Files as people save them."""

import codecs
import json

from render_farm import load_scene
from render_farm.scene.presets import preset_paths


def as_notepad_saves(text):
    return codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode()


def test_scenes_saved_on_windows_in_a_folder_with_accents(tmp_path):
    (folder := tmp_path / "Fête d'été 2027").mkdir()
    scene = 'version = 1\n[[layers]]\nkind = "text"\ntext = """\nJoyeux\nNoël"""\n'
    (folder / "Carte de vœux.TOML").write_bytes(as_notepad_saves(scene))
    assert load_scene(folder / "Carte de vœux.TOML").layers[0].text == "Joyeux\nNoël"

    saver = json.dumps(json.loads(preset_paths()["ripples"].read_text()), indent=1)
    (folder / "Ondes légères.JSON").write_bytes(as_notepad_saves(saver))
    assert load_scene(folder / "Ondes légères.JSON").digest == load_scene("ripples").digest
