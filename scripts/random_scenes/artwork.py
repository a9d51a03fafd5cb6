"""Random colours, words, path data, SVG files and images."""

import io
import random

from PIL import Image, PngImagePlugin

_WORDS = ("Happy", "2027", "fjord", "AVAST", "naïve", "Ωμέγα", "Привет", "שלום", "مرحبا", "नमस्ते", "…", "g", "I", "&<>")
_FONTS = ("sans-serif", "serif", "monospace", "italic 900 sans-serif", "100 serif", "bold monospace")
_NUMBERS_OF_COMMAND = {"L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2}


def colour(rng: random.Random) -> str:
    return rng.choice(["#000", "#fff", *(f"#{rng.randrange(1 << 24):06x}" for _ in range(8))])


def words(rng: random.Random) -> str:
    return "".join(rng.choice(_WORDS) + rng.choice("    \n") for _ in range(rng.choice([1, 1, 2, 5]))).strip()


def font(rng: random.Random) -> str:
    return rng.choice(_FONTS)


def path_data(rng: random.Random, reach: float) -> str:
    """Rings that cross themselves and each other. Coarse coordinates make edges that touch and overlap."""
    digits = rng.choice([1, 3])

    def numbers(count: int) -> str:
        return " ".join(f"{round(rng.uniform(-1, 1), digits) * reach:g}" for _ in range(count))

    commands = []
    for _ in range(rng.randint(1, 3)):
        commands.append(f"M{numbers(2)}")
        for letter in rng.choices([*_NUMBERS_OF_COMMAND, "L", "L", "A"], k=rng.randint(2, 6)):
            arc = f"{numbers(3)} {rng.randrange(2)} {rng.randrange(2)} {numbers(2)}"
            commands.append(letter + (arc if letter == "A" else numbers(_NUMBERS_OF_COMMAND[letter])))
        commands.append(rng.choice(["Z", ""]))
    return "".join(commands)


def svg(rng: random.Random) -> str:
    def paint() -> str:
        return rng.choice([colour(rng), colour(rng), "url(#linear)", "url(#radial)"])

    def element(depth: int) -> str:
        look = [
            f'fill="{paint()}"',
            f'fill-rule="{rng.choice(["evenodd", "nonzero"])}"',
            f'stroke="{paint()}" stroke-width="{rng.choice([0.01, 1, 4, 60])}"',
            f'stroke-linejoin="{rng.choice(["miter", "round", "bevel"])}"',
            f'stroke-linecap="{rng.choice(["butt", "round", "square"])}"',
            f'stroke-dasharray="{rng.randint(0, 9)} {rng.randint(1, 9)}"',
            f'opacity="{rng.uniform(0.1, 1):.2f}"',
            f'transform="rotate({rng.randint(-180, 180)}) skewX({rng.randint(-60, 60)})"',
            'clip-path="url(#clip)"',
            'mask="url(#mask)"',
            'filter="url(#shadow)"',
            f'style="mix-blend-mode:{rng.choice(["multiply", "screen", "overlay", "soft-light", "hue"])}"',
        ]
        style = " ".join(rng.sample(look, rng.randint(1, 4)))
        if depth < 3 and rng.random() < 0.25:
            return f"<g {style}>{element(depth + 1)}{element(depth + 1)}</g>"
        shape = rng.choice(
            [
                f'path d="{path_data(rng, 60)}"',
                f'ellipse rx="{rng.randint(1, 70)}" ry="{rng.randint(1, 70)}"',
                f'rect width="{rng.randint(1, 60)}" height="{rng.randint(1, 60)}" rx="{rng.randint(0, 40)}"',
            ]
        )
        return f"<{shape} {style}/>"

    def stops() -> str:
        offsets = sorted(round(rng.random(), 1) for _ in range(rng.randint(1, 4)))
        opacity = rng.choice([1, 1, 0.4])
        return "".join(f'<stop offset="{at}" stop-color="{colour(rng)}" stop-opacity="{opacity}"/>' for at in offsets)

    spread = f'spreadMethod="{rng.choice(["pad", "reflect", "repeat"])}"'
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -50 100 100"><defs>'
        f'<linearGradient id="linear" x2="{rng.random():.2f}" y2="{rng.random():.2f}" {spread}>{stops()}'
        f'</linearGradient><radialGradient id="radial" fx="{rng.random():.2f}" r="{rng.random():.2f}" {spread}>'
        f'{stops()}</radialGradient><clipPath id="clip"><path d="{path_data(rng, 60)}"/></clipPath>'
        f'<mask id="mask"><circle r="55" fill="url(#radial)"/></mask><filter id="shadow">'
        f'<feDropShadow stdDeviation="{rng.uniform(0, 4):.1f}" flood-color="{colour(rng)}"/></filter></defs>'
        f'<circle r="20" fill="{colour(rng)}"/>{"".join(element(0) for _ in range(rng.randint(1, 5)))}</svg>'
    )


def png(rng: random.Random) -> bytes:
    mode, size = rng.choice(["L", "LA", "RGB", "RGBA"]), (rng.choice([1, 2, 7, 64, 301]), rng.choice([1, 3, 16, 97]))
    file = io.BytesIO()
    chunks = PngImagePlugin.PngInfo()
    if primaries_and_curve := rng.choice([None, None, (12, 13), (9, 16), (9, 18)]):
        chunks.add(b"cICP", bytes([*primaries_and_curve, 0, 1]))
    Image.frombytes(mode, size, rng.randbytes(len(mode) * size[0] * size[1])).save(file, "PNG", pnginfo=chunks)
    return file.getvalue()
