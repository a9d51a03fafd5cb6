"""From a job file and its rows to variants and names."""

from pathlib import Path

import pytest

from render_farm import InputError, load_scene
from render_farm.farm.batch.dealing import deal
from render_farm.farm.batch.job_file import load_batch
from render_farm.farm.batch.names import find_clashes
from render_farm.farm.shard import Shard
from tests.batch.support import write_job

ROWS = 'version = 1\nscenes = ["title.toml"]\nrows = "people.csv"\noutputs = ["out/{name}/clip.mp4"]\n'
PLAIN = 'version = 1\nscenes = ["title.toml"]\noutputs = ["a.mp4"]\n'


def names(job):
    return [
        str(path.relative_to(job.parent))
        for variant in load_batch(job).variants
        for _, path in variant.outputs(load_scene)
    ]


def titles(job):
    layers = (variant.scene(load_scene).layers[0] for variant in load_batch(job).variants)
    return [(layer.text, layer.size) for layer in layers]


def test_scenes_and_matrix_multiply_and_fill_the_names(tmp_path):
    job = write_job(
        tmp_path,
        """version = 1
        scenes = ["fireworks", "title.toml"]
        outputs = ["out/{scene}-{seed}-{size}.mp4", "out/{scene}-{seed}-{size}/####.exr"]
        duration = 4
        fps = 30
        [matrix]
        seed = [1, 2, 3]
        size = ["640x360", "360x640"]""",
    )
    stems = [f"out/{a}-{b}-{c}" for a in ("fireworks", "title") for b in (1, 2, 3) for c in ("640x360", "360x640")]
    assert names(job) == [name for stem in stems for name in (f"{stem}.mp4", f"{stem}/####.exr")]


def test_names_take_defaults_variables_and_padding(tmp_path):
    text = PLAIN.replace("a.mp4", "{seed:03}-{duration}-{size}-{fps}-{name}-{set.layers.0.gain}-{{x}}.mp4")
    job = write_job(
        tmp_path, text + 'fps = "24000/1001"\nmatrix.vars.name = ["A"]\nmatrix.set."layers.0.gain" = [-1.0]'
    )
    assert names(job) == ["001-1-1920x1080-24000_1001-A--1-{x}.mp4"]
    assert load_batch(job).variants[0].scene(load_scene).layers[0].gain == -1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("1", "2"), "version: should be 1"),
        (PLAIN.replace("1", '"1"'), "version: should be 1, not the text '1'"),
        (PLAIN + "seed\N{NO-BREAK SPACE}= 3", "00A0 NO-BREAK SPACE"),
        (PLAIN + "durration = 3", "did you mean 'duration'"),
        (PLAIN + "[matrix", "not valid TOML"),
        pytest.param(PLAIN + "seed = " + "9" * 5000, "too many digits", id="long number"),
        (PLAIN + "seed = true", "seed: should be a number"),
        (PLAIN + "matrix.sead = [1]", "did you mean 'seed'"),
        (PLAIN + "matrix.seed = 1", "should be a list"),
        (PLAIN + "seed = 1\nmatrix.seed = [1]", "both in the matrix and outside"),
        (PLAIN + "vars.nome = 'x'", "did you mean 'name'"),
        (PLAIN + "".join(f"matrix.{name} = {list(range(99))}\n" for name in ("seed", "fps", "crf")), "970,299 var"),
        (PLAIN.replace("a.mp4", "{sede}.mp4"), "did you mean 'seed'"),
        (PLAIN.replace("a.mp4", "{seed.mp4"), "brace with no partner"),
        (PLAIN.replace("a.mp4", "{seed.__class__}.mp4"), "is not the scene, a setting or a column"),
        (PLAIN.replace("a.mp4", "{seed:>999999999}.mp4"), "write a field as"),
        (ROWS, "cannot read"),
    ],
)
def test_a_bad_job_names_its_fault(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_batch(write_job(tmp_path, text))


@pytest.mark.parametrize(
    "rows",
    [
        'name,size\n"Müller, Zoë",0.2\n007,0.25\n',
        '\ufeffname,size\r\n"Müller, Zoë",0.2\r\n007,0.25',
        'name,size\r"Müller, Zoë",0.2\r007,0.25\r',
        "sep=;\nName;SIZE\nMüller, Zoë;0.2\n007;0.25\n",
        'name,size,remarks\n"Müller, Zoë",0.2,late\n007,0.25,\n',
        "size\tname\n0.2\tMüller, Zoë\n0.25\t007\n",
        'Guests, 2027,,\n,,,\n, name , size,\n, "Mu\u0308ller, Zoe\u0308", 0.2,\n\n,007 ,0.25,\n,,,\n',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, rows):
    assert titles(write_job(tmp_path, ROWS, people_csv=rows)) == [("Müller, Zoë", 0.2), ("007", 0.25)]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("name\nZoë\n".encode("cp1252"), "save it as UTF-8"),
        ("name\nZoe\n".encode("utf-16-le"), "not UTF-8"),
        ("Ann\nBob\n", "has no header"),
        ("name\n", "no rows"),
        ("name,Name\na,b\n", "two columns named 'name'"),
        ("name\nAnn\nSmith, Bob\n", "line 3: 'Bob' is under no heading"),
        ("name,size\nAnn\n", "line 2: the row ends before its 'size'"),
        ('name\n"Ann\nBob\n', "line 2: check the quotation marks"),
        ("name\nAnn\nname\n", "line 3: the header is there again"),
        ("name,sise\nAnn,1\n", r'rename it to size, or write ignore_columns = \["sise"\]'),
        ("name,text size\nAnn,1\n", "rename it to size"),
        ("name,size\nAnn,1\nTotal,\n", "line 3 seems to be a row of totals"),
    ],
)
def test_a_bad_csv_names_its_fault(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load_batch(write_job(tmp_path, ROWS, people_csv=rows))


def test_a_column_may_be_a_setting_or_ignored(tmp_path):
    text = ROWS.replace("{name}/clip", "{row}-{seed}") + 'seed = 9\nignore_columns = ["E-mail"]'
    job = write_job(tmp_path, text, people_csv="name,seed,e-mail\nAnn,04,a@b\nBob,,c@d\n")
    assert [variant.scene(load_scene).seed for variant in load_batch(job).variants] == [4, 9]
    assert names(job) == ["out/1-4.mp4", "out/2-9.mp4"]


def test_a_cell_stays_text_and_stays_in_its_folder(tmp_path):
    cells = ["../../x", "/etc/x", "..", ".x", "a\\..\\b", "sdr:x", "####", "%04d", "{seed}", "${size}", '"q"', "true"]
    cells += ["1e3", "=1+1", "a\nb = 1", "[1]", "$(id)"]
    rows = "name\n" + "".join('"' + cell.replace('"', '""') + '"\n' for cell in cells)
    job = write_job(tmp_path, ROWS.replace("clip.mp4", "{name}.png"), people_csv=rows)
    assert [text for text, _ in titles(job)] == cells
    for variant in load_batch(job).variants:
        ((format, path),) = variant.outputs(load_scene)
        assert path.resolve().parents[1] == tmp_path / "out"
        assert format.name == "sdr" and not path.name.startswith(".") and not set("#%\\\n") & set(path.name)


@pytest.mark.parametrize("pattern", ["out/{name}/a.mp4", "{name}/a.mp4", "out/.{name}./a.mp4", "out/{name}.mp4"])
def test_an_empty_cell_cannot_change_the_folder(tmp_path, pattern):
    job = write_job(tmp_path, ROWS.replace("out/{name}/clip.mp4", pattern), people_csv="name,size\n,0.2\n")
    with pytest.raises(InputError, match="which is empty"):
        names(job)


@pytest.mark.parametrize(
    ("first", "second", "clashes"),
    [
        ("o/ann.mp4", "o/x/../Ann.mp4", True),
        ("o/####.exr", "o/%04d.exr", True),
        ("o/####.png", "o/0007.png", True),
        ("o/0007.png", "o/####.png", True),
        ("o/a1####.exr", "o/a11####.exr", True),
        ("o/a1-####.exr", "o/a11-####.exr", False),
        ("o/####.png", "o/7.png", False),
        ("o/a.mp4", "p/a.mp4", False),
    ],
)
def test_clashes(first, second, clashes):
    assert find_clashes({1: [Path(first)], 2: [Path(second)]}) == ({2: (1, Path(second))} if clashes else {})


def test_shards_cover_each_variant_once_and_mix_the_matrix():
    matrix = {"seed": list(range(50)), "size": ["64x64", "640x640"]}
    variants = load_batch({"scenes": ["fireworks"], "outputs": ["{seed}-{size}.mp4"], "matrix": matrix}).variants
    shards = [list(deal(variants, Shard(number, 4))) for number in (1, 2, 3, 4)]
    assert sorted(number for shard in shards for number in shard) == list(range(1, 101))
    assert sorted(sum(number % 2 == 0 for number in shard) for shard in shards) == [12, 12, 13, 13]


def test_a_name_that_uses_a_variable_with_no_value_says_where_to_give_one(tmp_path):
    with pytest.raises(InputError, match=r"\{name\} .*: give it a value under \[vars\]"):
        load_batch(write_job(tmp_path, PLAIN.replace("a.mp4", "{name}.mp4")))
