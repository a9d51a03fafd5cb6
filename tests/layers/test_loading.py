import pickle
from fractions import Fraction

import pytest

from render_farm.core.errors import InputError
from render_farm.core.picture import Size
from render_farm.scene.stack import LayerStack

TEXT = '[[layers]]\nkind = "text"\ntext = "Hi"\n'
FIREWORKS = '[[layers]]\nkind = "fireworks"\n'
NAMED = '[vars]\nname = "Acme"\nsize = 0.2\n[[layers]]\nkind = "text"\ntext = "${name}"\nsize = "${size}"\n'


def described(scene, size=(1920, 1080), time=0):
    return LayerStack(scene, Size(*size)).describe(Fraction(time))[0]


@pytest.mark.parametrize(
    "name", ["2027", "true", "1.50", "${size}", 'a" }\nkind = "x', "[1]", "'Tis # 1", "{0} %s \\1"]
)
def test_a_variable_is_only_ever_data(load, name):
    assert load(NAMED, f"vars.name={name}").layers[0].text == name


def test_variables_keep_their_type_alone_and_are_text_inside_a_string(load):
    assert load(NAMED, "vars.size=0.3").layers[0].size == 0.3
    assert load(NAMED, 'vars.name="Quoted"').layers[0].text == "Quoted"
    assert load(NAMED.replace('"${name}"', '"$5 ${name} ${size} $${name}"')).layers[0].text == "$5 Acme 0.2 ${name}"


def test_a_path_on_the_command_line_is_found_from_the_working_folder(load, tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (elsewhere / "mine.svg").write_bytes((tmp_path / "brand.svg").read_bytes())
    text = '[vars]\nlogo = "white.svg"\n[[layers]]\nkind = "svg"\nfile = "${logo}"'
    assert list(load(text, "vars.logo=mine.svg", folder=elsewhere).assets) == ["mine.svg"]
    monkeypatch.chdir(elsewhere)
    assert (
        load(text, "vars.logo=mine.svg").asset_digests["mine.svg"]
        == load(text, "vars.logo=brand.svg").asset_digests["brand.svg"]
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TEXT + TEXT + "opacity = 2", r"layers\[1\]\.opacity: "),
        (TEXT + "colour = '#fff'", r"layers\[0\]: unknown key 'colour': did you mean 'color'"),
        (TEXT + "start = 2\nend = 1", r"layers\[0\]\.end: should be later"),
        (TEXT + "portrait = { size = -1 }", r"layers\[0\]\.portrait\.size: "),
        (TEXT + "area = [0.6, 0, 0.6, 0]", r"layers\[0\]\.area: "),
        (
            TEXT + "keys = [{ at = 0, set = { color = 'red' } }]",
            r"layers\[0\]\.keys\[0\]\.set\.color: 'red' is not a colour",
        ),
        (TEXT + "keys = [{ at = 0, set = { transform.x = nan } }]", r"keys\[0\]\.set\.transform\.x: "),
        (TEXT + "keys = [{ at = 0, set = { font = 'serif' } }]", r"set\.font: cannot be keyed"),
        (TEXT + "keys = [{ at = 0, set = { colour = '#fff' } }]", "cannot be keyed: did you mean 'color'"),
        (FIREWORKS + "keys = [{ at = 0, set = { palette = ['#fff'] } }]", "only opacity, .* can: .*copy of the layer"),
        (FIREWORKS + "keys = [{ at = 0, set = { glare.strength = 1 } }]", "the layer has no glare"),
        (TEXT + "font = '${face}'", r"layers\[0\]\.font: there is no variable 'face'"),
        (TEXT.replace("Hi", "𓀀"), r"layers\[0\]: no font has"),
        (TEXT + "fonts = ['white.svg']", r"layers\[0\]: white\.svg is not a TrueType"),
        ('[[layers]]\nkind = "svg"\nfile = "gone.svg"', r"layers\[0\]\.file: cannot read .*gone\.svg"),
        ('[[layers]]\nkind = "image"\nfile = "white.svg"', r"layers\[0\]\.file: white\.svg is not a picture"),
        ('[[layers]]\nkind = "scene"\nfile = "./scene.toml"', r"layers\[0\]: a scene cannot include itself"),
    ],
)
def test_errors_name_the_file_and_the_field(load, text, cause):
    with pytest.raises(InputError, match=rf"scene\.toml: .*{cause}"):
        load(text)


def test_one_loads_edits_do_not_reach_the_next(load):
    text = '[vars]\nat = [0, 0]\nname = "Acme"\n' + TEXT + 'offset = "${at}"\ntransform = { x = 0 }'
    plain = load(text).digest
    assert load(text, "vars.at[0]=1", "vars.name=b", "transform.x=1", "offset[1]=1").layers[0].offset == (1, 1)
    assert load(text).digest == plain


def test_setting_an_undeclared_variable_is_an_error(load):
    with pytest.raises(InputError, match=r"vars\.nmae: .*did you mean 'name'"):
        load(NAMED, "vars.nmae=x")


def test_an_included_scene_takes_variables_and_counts_in_the_digests(load, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/title.toml").write_text(f"version = 1\n{NAMED}")
    text = '[[layers]]\nkind = "scene"\nfile = "parts/title.toml"\nvars = { name = "Zed" }'
    scene = pickle.loads(pickle.dumps(load(text)))
    assert described(scene)["layers"][0]["lines"] == ["Zed"]
    assert "parts/title.toml/font:Inter" in scene.asset_digests
    (tmp_path / "parts/title.toml").write_text(f"version = 1\n{NAMED}opacity = 0.5")
    assert load(text).digest != scene.digest


def test_scenes_that_include_each_other_are_refused(load, tmp_path):
    (tmp_path / "other.toml").write_text('version = 1\n[[layers]]\nkind = "scene"\nfile = "scene.toml"')
    with pytest.raises(InputError, match=r"scene\.toml -> other\.toml -> scene\.toml"):
        load('[[layers]]\nkind = "scene"\nfile = "other.toml"')


@pytest.mark.parametrize(
    ("layout", "box"),
    [
        ("", [55, 5, 145, 95]),
        ('area = "frame"\nanchor = "bottom-right"\nheight = 0.5', [150, 50, 200, 100]),
        ('area = [0.5, 0, 0, 0]\nanchor = "top-left"\noffset = [0.1, 0.2]\nwidth = 0.1', [110, 20, 120, 30]),
        ('area = "frame"\nfit = "cover"', [0, 0, 200, 100]),
    ],
)
def test_anchors_and_areas(load, layout, box):
    assert described(load(f'[[layers]]\nkind = "svg"\nfile = "white.svg"\n{layout}'), (200, 100))["box_px"] == box


@pytest.mark.filterwarnings("error")
def test_notes_for_checks_are_carried_and_leave_the_digest_alone(load):
    layer = TEXT + "area = [0, 0.1, 0, 0]"
    scene = load('loop = true\nexpect = ["sparse"]\n' + layer)
    assert (scene.loops, scene.expected, scene.digest) == (True, ("sparse",), load(layer).digest)
    show = load('[[layers]]\nkind = "fireworks"', "loop=8", "loop=true")
    assert (show.layers[0].loop, show.loops) == (8, True)


def test_each_aspect_has_its_own_values(load):
    scene = load(TEXT + "size = 0.1\nportrait = { size = 0.2 }\nsquare = { size = 0.3 }")
    sizes = [(1920, 1080), (1080, 1920), (1080, 1350), (1080, 1080)]
    assert [described(scene, size)["em_px"] for size in sizes] == [108, 216, 216, 324]
    assert scene.digest != load(TEXT + "size = 0.1").digest


def test_long_text_wraps_evenly_and_then_shrinks_to_fit(load):
    text = TEXT.replace("Hi", "The quick brown fox jumps over the lazy dog")
    shrunk = described(load(text))
    assert shrunk["em_px"] < 108
    assert shrunk["box_px"][::2] == [96, 1824]
    wrapped = described(load(text + "max_lines = 4"))
    assert (wrapped["lines"], wrapped["em_px"]) == (["The quick brown fox", "jumps over the lazy dog"], 108)
    assert described(load(TEXT.replace("Hi", "")))["lines"] == [""]


def test_a_layers_clock_starts_when_it_does(load):
    def state(timing, time):
        return LayerStack(load(f'[[layers]]\nkind = "fireworks"\n{timing}'), Size(64, 36)).state_hash(Fraction(time))

    assert state("", 3) == state("start = 2", 5) == state("skip = 2", 1) != state("", 5)


def test_a_list_with_a_faulty_item_is_not_also_called_empty(load):
    with pytest.raises(InputError, match=r"max_particles: Field required$"):
        load('[[layers]]\nkind = "sparks"\neffects = [{ name = "a", emitters = [{ rate = 1 }] }]')


def test_keyed_fog_needs_a_background(load):
    with pytest.raises(InputError, match="needs a background"):
        load('[[layers]]\nkind = "sparks"\nkeys = [{ at = 1, set = { stage.fog = 3 } }]')


def test_text_in_place_of_a_number_is_quoted(load):
    with pytest.raises(InputError, match="size: should be a valid number, not the text '0,15'"):
        load('vars.scale = 0.1\n[[layers]]\nkind = "text"\ntext = "a"\nsize = "${scale}"', "vars.scale=0,15")
