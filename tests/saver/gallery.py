"""Scenes of large shapes that between them use every sprite, motion, blend and trail."""

from tests.saver.scenes import CENTRE, layer, scene

INKS = {"colors": ["#ff5040", "#30c0ff", "#ffd040", "#80ff90"]}
WAVE = [[-1, 0.3], [-0.5, -0.6], [0.3, 0.7], [1, -0.1]]
STAR = [[0, -1], [0.6, 0.8], [-0.95, -0.3], [0.95, -0.3], [-0.6, 0.8]]
STOPS = [{"at": 0, "color": "#ffe080"}, {"at": 0.6, "color": "#c03060", "opacity": 0.4}, {"at": 1, "color": "#203090"}]
SKY = {
    "type": "gradient",
    "stops": [{"at": 0, "color": "#203050"}, {"at": 0.5, "color": "#806070"}, {"at": 0.6, "color": "#305040"}],
    "drift": {"period": 10000, "amount": 0.2},
    "band": {"color": "#402010", "height": 0.11},
}

DRIFT = {"type": "drift", "speed": [0.05, 0.2], "angle": 25, "bidirectional": True, "bob": 0.03}
RISE = {"type": "rise", "speed": [0.02, 0.1], "sway": 0.05, "ease": {"type": "buoyant", "tau": 900}}
BOUNCE = {"type": "bounce", "speed": [0.1, 0.4]}
WANDER = {"type": "wander", "speed": [0.02, 0.1], "coherence": 0.4}
ORBIT = {"type": "orbit", "speed": [70, 70], "radius": [0.15, 0.45]}
WARP = {"type": "warp", "speed": [0.1, 0.3]}
ROUTE = {
    "type": "path",
    "points": [{"x": 0.1, "y": 0.2}, {"x": 0.9, "y": 0.3}, CENTRE],
    "duration": 9000,
    "scatter": 0.2,
}

SOME = {"count": 5, "alpha": [0.5, 0.9]}
DISC = {"kind": "circle", "radius": [0.08, 0.2], **INKS}
POLYGON = DISC | {"kind": "polygon"}
MARK = {"kind": "stroke", "length": [0.4, 0.8], "points": WAVE, "width": 0.05, **INKS}
BAR = {"kind": "bar", "values": [3, 1, 2], "length": 0.5, "thickness": 0.07, **INKS}
LINEAR = {"type": "linear", "from": [-0.5, -1], "to": [0.5, 1], "stops": STOPS}
RADIAL = {"type": "radial", "center": [0, 0], "radius": 1, "focus": [-0.4, -0.3], "stops": STOPS, "units": "part"}
MITRED = {"color": "#ffffff", "width": 0.12, "join": "miter", "cap": "square", "opacity": 0.7}
PARTS = [
    {"path": "M-1 -1H1V1H-1Z M-.5 -.5H.5V.5H-.5Z", "fillRule": "evenodd", "gradient": LINEAR},
    {"path": "M-.8 0L0 -.4L.9 0L0 .7Z", "stroke": MITRED, "opacity": 0.8},
]
BALL = [{"path": "M-.9 0A.8 .5 0 1 1 .7 0A.8 .5 0 1 1 -.9 0Z", "gradient": RADIAL}, *PARTS[1:]]
HILL = {"path": "M-1 1V0C-.5 -1 .2 .8 1 -.5V1Z", "span": "width", "origin": [0, 1], "stroke": MITRED}

SHAPES = [
    layer(DISC, DRIFT, **SOME, links={"k": 2, "maxDist": 1, "width": 0.02, "falloff": True}),
    layer(DISC | {"soft": True}, WANDER, **SOME, blend="lighter", grow={"amp": 0.5, "period": 3000}),
    layer(DISC | {"kind": "ring", "width": 0.04}, RISE, **SOME, blend="screen", group="tilted"),
    layer({"kind": "streak", "length": [0.1, 0.3], "width": 0.04, **INKS}, WARP, **SOME, spin=20, blend="lighter"),
    layer(
        {"kind": "rect", "width": [0.2, 0.5], "aspect": [0.3, 1.5], **INKS},
        BOUNCE,
        **SOME,
        spin=[-50, 50],
        blend="multiply",
    ),
    layer({"kind": "rect", "width": [0.3, 0.5], "feather": 0.6, **INKS}, ROUTE, **SOME, rotate=[0, 90]),
]
FIGURES = [
    *(
        layer(BAR | {"direction": way}, **SOME, grow={"amp": 0.3, "period": 2000})
        for way in ("right", "up", "left", "down")
    ),
    layer(POLYGON | {"sides": 5, "soft": True}, BOUNCE, **SOME, spin=30),
    layer(POLYGON | {"points": STAR}, DRIFT, **SOME, transform={"scaleX": -1.3, "rotate": 15, "x": 0.1}),
    layer(MARK | {"orient": True}, ORBIT, **SOME, blend="screen"),
    layer(MARK | {"taper": True}, WANDER, **SOME, rotate=[0, 360], blend="multiply"),
    layer(MARK | {"taper": True, "curve": "linear"}, **SOME),
]
DRAWINGS = [
    layer(POLYGON | HILL, position={"x": 0.5, "y": 1}, alpha=[1, 1]),
    layer(POLYGON | {"parts": PARTS, "origin": [0.5, 0]}, BOUNCE, **SOME, spin=25, blend="screen"),
    layer(POLYGON | {"parts": BALL, "radius": [0.2, 0.3]}, DRIFT, **SOME, group="tilted"),
    layer(POLYGON | {"path": "M-1 -.5H1V.5H-1Z", "soft": True}, RISE, **SOME, blend="lighter"),
]
TRAIL = {"length": 1000, "fade": 0.8}
TRAILS = [
    layer(DISC | {"radius": [0.01, 0.03]}, ORBIT, **SOME, trail=TRAIL),
    layer(DISC | {"radius": [0.1, 0.15]}, ORBIT, **SOME, trail={"length": 2500}, opacity=0.3),
    layer(DISC | {"radius": [0.01, 0.04], "soft": True}, ORBIT, **SOME, trail={"length": 3000}, blend="lighter"),
    layer(DISC | {"radius": [0.01, 0.04], "soft": True}, ORBIT, **SOME, trail={"length": 5000, "fade": 0.5}),
    layer(POLYGON | {"sides": 3, "radius": [0.04, 0.08]}, ORBIT, **SOME, trail={"length": 400}, spin=200),
    layer(MARK | {"length": [0.1, 0.2], "width": 0.01, "orient": True}, ORBIT, **SOME, trail={"length": 300}),
]
REVEAL = {"mode": "glyphFade", "speed": 3, "caret": {"color": "#f00"}}
LETTERING = [
    layer({"kind": "text", "strings": ["Fa", "ß", ""], "cycle": {"period": 500}}, DRIFT, 4, size=[0.1, 0.3], flip=True),
    layer({"kind": "emoji", "glyphs": ["🐟", "★"]}, RISE, 3, size=[0.2, 0.3], spin=40, trail={"length": 600}),
    layer(
        {"kind": "textBlock", "text": "Two short\nlines", "maxWidth": 1, "fontSize": 0.15, "reveal": REVEAL},
        position=CENTRE,
    ),
]


def staged(layers):
    groups = {"tilted": {"transform": {"rotate": -20, "scale": 0.9, "scaleX": 1.4, "y": 0.05}, "opacity": 0.9}}
    return scene(*layers, seed=3, background=SKY, groups=groups)


EVERY_SPRITE = staged(SHAPES + FIGURES + DRAWINGS + TRAILS + LETTERING)
