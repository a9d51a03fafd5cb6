import pytest

from render_farm.scene.kinds import class_of
from render_farm.scene.suggest import nearest


@pytest.mark.parametrize(
    ("kind", "written", "meant"),
    [
        *[("fireworks", word, None) for word in ("speed", "gravity", "size", "text", "look_at", "tend", "keep")],
        *[("text", word, None) for word in ("wind", "mind", "weight", "speed", "side", "font_weight", "z", "rain")],
        *[("text", "colour", "color"), ("text", "alpha", "opacity"), ("text", "fontSize", "size")],
        *[("text", "opactiy", "opacity"), ("text", "max-lines", "max_lines"), ("text", "letter_spacing", None)],
        *[
            ("text", "ancor", "anchor"),
            ("text", "Align", "align"),
            ("text", "keyframes", "keys"),
            ("svg", "src", "file"),
        ],
        *[("fireworks", "colors", "palette"), ("fireworks", "pallete", "palette"), ("fireworks", "cue", "cues")],
    ],
)
def test_a_suggestion_is_near_in_meaning_or_absent(kind, written, meant):
    assert nearest(written, class_of(kind, "model").model_fields) == meant
