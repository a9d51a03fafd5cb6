"""Float32 NumPy twins of the painter's shaders, fed by the host's own lists. A missed fence shows as a changed bit."""

import numpy as np

from render_farm.drawing.paint.shapes import Shading
from render_farm.drawing.paint.sources import Ramp
from render_farm.gpu.paint import styles as styling
from render_farm.gpu.paint.bins import sort_into_bins
from render_farm.gpu.paint.placed import Placed
from render_farm.gpu.paint.tiles import NO_MASK, TileGrid
from render_farm.gpu.paint.underlay import backdrop_rows
from tests.oracle import inverse_root, knee_scale, reciprocal, to_half

F, U = np.float32, np.uint32
LIGHTER, SCREEN, MULTIPLY = 1, 2, 3


def read(device, buffer, dtype, *shape):
    return np.frombuffer(device.wgpu.queue.read_buffer(buffer.wgpu), dtype).reshape(-1, *shape)


def scatter(cut):
    cells = np.zeros((len(cut.tiles), 16, 17), np.int64)
    for first, second, mask, _ in cut.pieces.tolist():
        (x0, y0), (x1, y1) = sorted([(word & 0xFFFF, word >> 16) for word in (first, second)], key=lambda p: p[1])
        sign, is_mirrored = -1 if second >> 16 < first >> 16 else 1, x1 < x0
        width, height = abs(x1 - x0), y1 - y0
        x = x0 = 16384 - x0 if is_mirrored else x0
        y = y0
        x_per_y, y_per_x = F(width) * reciprocal(F(max(height, 1))), F(height) * reciprocal(F(max(width, 1)))
        while y < y1:
            column, row = min(x >> 10, 15), y >> 10
            next_x, next_y = min((column + 1) << 10, x0 + width), min((row + 1) << 10, y1)
            if (next_x - x0) * height < (next_y - y0) * width:
                next_y = min(max(y0 + int(F(next_x - x0) * y_per_x + F(0.5)), y), next_y)
            else:
                next_x = min(max(x0 + int(F(next_y - y0) * x_per_y + F(0.5)), x), next_x)
            to_left = x + next_x - 2048 * column
            column, to_left = (15 - column, 2048 - to_left) if is_mirrored else (column, to_left)
            cells[mask, row, column : column + 2] += sign * (next_y - y) * np.array([2048 - to_left, to_left])
            x, y = next_x, next_y
    return cells


def resolve(cut):
    cells, whole = scatter(cut), 1 << 21
    masks = np.zeros((len(cells), 16, 16), F)
    for first, end, is_evenodd, _ in cut.strips.tolist():
        area = np.hstack(cells[first:end]).cumsum(axis=1).reshape(16, -1, 17)[..., :16].swapaxes(0, 1)
        area = (area + whole) % (2 * whole) - whole if is_evenodd else area
        masks[first:end] = ((np.minimum(np.abs(area), whole) + 32) // 64) / 32768
    return masks


def soft_alpha(u, v, peak):
    square, step = u * u + v * v, 0.703952253
    guess = (U(0x5F1FFFF9) - (square.view(U) >> 1)).view(F)
    rough = square * guess
    steps = rough * (F(2.38924456) - rough * guess)
    inner = peak - steps * (peak * F(step * 0.25 / 0.35))
    return np.maximum(np.minimum(inner, (F(0.9993 / step) - steps) * (peak * F(step * 0.75 / 0.65))), 0)


def speck_share(x, half_pixel):
    held = [(side * F(1 / styling.SPECK_REACH)).clip(-1, 1) for side in (x + half_pixel, x - half_pixel)]
    return np.subtract(*(side - side * side * side * F(0.33333333) for side in held))


def feather_share(x, half_pixel, plateau, half_slope):
    def integral(x):
        held = np.minimum(np.abs(x), 1)
        beyond = np.maximum(held - plateau, 0)
        return np.copysign(held - beyond * beyond * half_slope, x)

    return np.maximum(integral(x + half_pixel) - integral(x - half_pixel), 0)


def radial_place(u, v, eccentricity):
    square, ahead, slack = u * u + v * v, u * eccentricity, 1 - eccentricity * eccentricity
    discriminant = ahead * ahead + square * slack
    total = ahead + np.maximum(discriminant, 0) * inverse_root(np.maximum(discriminant, F(1e-30)))
    place = total * reciprocal(-slack) if slack < 0 else square * reciprocal(np.maximum(total, F(1e-12)))
    return np.where((slack <= 0) & ((discriminant < 0) | (u <= 0)), F(-1), place)


def ramp_colour(place, spread, stretches):
    at = [place, place - np.floor(place), np.abs(place - np.floor((place + 1) * F(0.5)) * 2)][int(spread)]
    steps = (change * ((at - span[0]) * span[1]).clip(0, 1)[..., None] for _, change, span in stretches)
    colour = sum(steps, stretches[0, 0])
    colour[..., :3] *= colour[..., 3:]
    return colour


def overlap(place, length, start, width):
    into = place - start
    return np.maximum(np.minimum(into + length, width) - np.maximum(into, 0), 0)


def image_sum(u, v, footprint, texels):
    total = np.zeros((*u.shape, 4), F)
    for down, across in np.ndindex(*np.ceil(footprint[::-1]).astype(int) + 1):
        x, y = np.floor(u) + F(across), np.floor(v) + F(down)
        colour = texels[y.clip(0, len(texels) - 1).astype(int), x.clip(0, texels.shape[1] - 1).astype(int)].astype(F)
        total += colour * (overlap(x, 1, u, footprint[0]) * overlap(y, 1, v, footprint[1]))[..., None]
    return total


def blend(under, source, mode):
    hidden = F(0) if mode in (LIGHTER, SCREEN) else source[..., 3:]
    share = {SCREEN: 1 - np.minimum(under, 1), MULTIPLY: 1 - under[..., 3:] + under}.get(mode, F(1))
    return np.minimum(under - under * hidden + source * share, F([np.inf, np.inf, np.inf, 1]))


def source(shape, shading, x, y, members, stretches, texels):
    detail, more, opacity = shape["detail"], shape["more"], shape["colour"][3]
    u, v = (x * shape["linear"][i] + (y * shape["linear"][i + 2] + shape["offset"][i]) for i in (0, 1))
    alpha, colour = np.full_like(x, opacity), np.append(shape["colour"][:3], F(1))
    first, width, height = shape["source"][:3].tolist()
    if shading == Shading.SOFT:
        alpha = soft_alpha(u, v, opacity)
    elif shading == styling.SPECK:
        share = np.maximum(speck_share(u, detail[0]) * speck_share(v, detail[1]), 0)
        alpha = soft_alpha(u, v, opacity) * detail[2] + share * (opacity * detail[3])
    elif shading == Shading.FEATHER:
        share = feather_share(u, detail[0], *more[::2]) * feather_share(v, detail[1], *more[1::2])
        alpha = np.minimum(share * detail[2], 1) * opacity
    elif shading in (Shading.LINEAR, Shading.RADIAL):
        place = radial_place(u, v, detail[1]) if shading == Shading.RADIAL else u
        alpha[(place < 0) & (shading == Shading.RADIAL)] = 0
        colour = ramp_colour(place, detail[0], stretches[first : first + width])
    elif shading == Shading.IMAGE:
        colour = image_sum(u, v, detail[:2], texels[first : first + width * height].reshape(height, width, 4))
        colour, alpha = colour * np.append(shape["colour"][:3], F(1)), alpha * detail[2]
    elif shading == Shading.GROUP:
        colour = members
    return colour, alpha


def lattice_hash(i, j, seed):
    h = (i.astype(U) * U(0x27D4EB2D)) ^ (j.astype(U) * U(0x165667B1)) ^ U(seed * 0x9E3779B1 & 0xFFFFFFFF)
    h = (h ^ (h >> 15)) * U(0x85EBCA6B)
    h = (h ^ (h >> 13)) * U(0xC2B2AE35)
    return h ^ (h >> 16)


def decode(encoded):
    x = np.abs(encoded) * F(0.9478673) + F(0.052132701)
    y = (U(0x4C2E8000) - (x.view(U) >> 10) * U(205)).view(F)
    xy, yy = x * y, y * y
    miss = xy * (yy * yy) - 1
    mend = ((miss * F(-0.42697924) + F(0.48952095)) * miss + F(-0.59993109)) * miss + F(0.99997014)
    return np.where(abs(encoded) <= F(0.04045), encoded * F(0.077399381), np.copysign(xy * xy * xy * mend, encoded))


_LOG_TERMS = (0.60108496, -0.29863111, 0.18358293, -0.093792927, 0.024443725)
_POWER_TERMS = (1.055, 0.73125636, 0.25388264, 0.056380286, 0.013465085)


def encode(linear):
    bits = np.abs(linear).view(np.int32)
    m = (bits & 0x7FFFFF | 0x3F800000).view(F) - 1
    power = ((bits >> 23) - 127).astype(F) * F(1 / 2.4) + m * horner(m, _LOG_TERMS)
    f, whole = power - np.floor(power), np.floor(power).astype(np.int32)
    curve = (horner(f, _POWER_TERMS).view(np.int32) + (whole << 23)).view(F) - F(0.055)
    return np.where(abs(linear) <= F(0.0031308), linear * F(12.92), np.copysign(curve, linear))


def horner(x, coefficients):
    first, *rest = coefficients
    return F(first) + x * horner(x, rest) if rest else F(first)


def mixed(under, cache, gain, opacity, mode):
    """A layer cache over an opaque canvas, as `mix.wgsl` lays it."""
    alpha = cache[..., 3:]
    colour = encode(cache[..., :3] * (F(gain) * reciprocal(np.maximum(alpha, F(1e-9))))) * alpha
    laid = blend(np.dstack([encode(under[..., :3]), under[..., 3]]), np.dstack([colour, alpha]) * F(opacity), mode)
    return np.where(alpha == 0, under, np.dstack([decode(laid[..., :3]), laid[..., 3]]))


def overlay_bytes(x, y, seed):
    """Still grain, then dither."""
    total = sum(lattice_hash(x & 255, y & 255, each) >> 9 for each in (seed, seed + 0x5BD1E995))
    rank = sum((((x ^ y) >> bit & 1) * 2 + (y >> bit & 1)) << (4 - 2 * bit) for bit in range(3))
    return (total * 255 >> 24) + 1, (rank * 510 + 319) >> 7


def finish(painted, painting, is_opaque):
    rgb, alpha = painted[..., :3], painted[..., 3:]
    if not painting.is_linear:
        rgb = rgb if is_opaque else rgb * reciprocal(np.maximum(alpha, F(1e-9)))
        if look := painting.finish:
            strengths = F(look.grain * 0.35), F(look.dither * 0.25)
            for byte, strength in zip(
                overlay_bytes(*np.indices(rgb.shape[:2])[::-1], look.seed), strengths, strict=True
            ):
                texel = (byte.astype(F) * F(2 / 255) - 1) * strength
                rgb = rgb + texel[..., None] * np.maximum(np.minimum(rgb, 1 - rgb), 0)
        rgb = decode(rgb) if is_opaque else decode(rgb) * alpha
    if painting.has_knee:
        rgb = rgb * knee_scale(rgb.max(axis=-1, keepdims=True))
    return to_half(np.concatenate([rgb, alpha], axis=-1))


def shade(device, batches, view, under, ceiling, is_opaque):
    """Shapes over `under`, of shape (height, width, 4)."""
    height, width = under.shape[:2]
    grid = TileGrid(width, height, -(-width // 16), -(-height // 16), (0,))
    placed, stylist = Placed(batches, view, grid), styling.StyleEncoder(device)
    which = placed.within(grid.filled(True))
    styled = stylist.style(placed, which)
    bins = sort_into_bins(placed, which, styled, grid.filled(True))
    masks = resolve(bins.edges) if bins.edges else None
    tables = styled.stretches, read(device, stylist.texels.buffer, np.float16, 4)
    frame = np.pad(np.minimum(under, F([ceiling] * 3 + [1])), ((0, 15), (0, 15), (0, 0)))
    for tile, first, end in zip(bins.tiles, bins.bounds, bins.bounds[1:], strict=False):
        top, left = (16 * int(side) for side in divmod(tile, grid.across))
        y, x = np.mgrid[top : top + 16, left : left + 16].astype(F) + F(0.5)
        stack = [frame[top : top + 16, left : left + 16]]
        for index, mask, code, _ in bins.entries[first:end]:
            shape = styled.styles[index]
            closes = code & 255 == Shading.GROUP
            stack += [np.zeros((16, 16, 4), F)] * (int(code >> 16) + int(closes) + 1 - len(stack))
            colour, alpha = source(shape, code & 255, x, y, stack.pop() if closes else None, *tables)
            light = colour * (alpha if mask == NO_MASK else alpha * masks[mask])[..., None]
            stack[-1] = np.minimum(blend(stack[-1], light, code >> 8 & 255), F([ceiling] * 3 + [1]))
            if is_opaque and len(stack) == 1:
                stack[0][..., 3] = 1
        frame[top : top + 16, left : left + 16] = stack[0]
    return frame[:height, :width]


def coat_frame(device, painting, size, ceiling):
    """A painting of one coat, with a backdrop or none, on a clear canvas."""
    background = painting.picture.background
    under = np.repeat(backdrop_rows(background, size.height)[0].astype(F)[:, None], size.width, axis=1)
    painted = shade(device, painting.picture.batches, painting.view, under, ceiling, background is not None)
    return finish(painted, painting, background is not None)


def through_plate(painted):
    steps = (painted * F(65535) + F(0.5)).clip(0, 65535).astype(np.int32)
    return steps.astype(F) * F(1 / 65535)


def moved(sheet, placement):
    """The sheet as `lay.wgsl` filters it."""
    back, (height, width) = placement.inverse(), sheet.shape[:2]
    side = max(back.stretch - 1e-6, 1.0)
    y, x = np.indices((height, width)).astype(F) + F(0.5)
    u, v = (x * F(back[i]) + (y * F(back[i + 2]) + F(back[i + 4] - side / 2)) for i in (0, 1))
    side = F(side)
    inside, per_area = overlap(F(0), F(width), u, side) * overlap(F(0), F(height), v, side), reciprocal(side * side)
    return image_sum(u, v, F([side, side]), sheet) * (inside * (per_area * per_area))[..., None]


def field_values(field, x, y):
    def noise(x, y, seed):
        i, j = np.floor(x).astype(np.int64), np.floor(y).astype(np.int64)
        a, b, c, d = ((lattice_hash(i + k % 2, j + k // 2, seed) >> 8).astype(F) * F(2**-24) for k in range(4))
        across, down = (t * t * (3 - 2 * t) for t in (x - np.floor(x), y - np.floor(y)))
        top, bottom = a + (b - a) * across, c + (d - c) * across
        return top + (bottom - top) * down

    def fractal(x, y, seed):
        octaves = range(field.octaves)
        total = sum(noise(x * 2**k + F(17.3 * k), y * 2**k + F(31.7 * k), seed + 101 * k) * F(0.5**k) for k in octaves)
        return total * F(1 / sum(0.5**k for k in octaves)) - F(0.5)

    push_x = fractal(x + F(5.2), y + F(1.3), field.seed + 7919)
    push_y = fractal(x + F(1.7), y + F(9.2), field.seed + 104729)
    x, y = x + F(2 * field.warp) * push_x, y + F(2 * field.warp) * push_y
    return (F(0.5) + F((1.45, 1.8, 1.95, 2.0)[field.octaves - 1]) * fractal(x, y, field.seed)).clip(0, 1)


def field_pixels(field, size, step_px):
    """A smooth field with as many levels as colours."""
    y, x = np.indices((size.height + 1, size.width + 1)).astype(F) * F(step_px * field.scale / min(size))
    values = field_values(field, x + F(field.offset[0]), y + F(field.offset[1]))
    (row, column), into = np.divmod(np.indices(size[::-1]), step_px)
    down, across = (into.astype(F) + F(0.5)) / step_px
    a, b, c, d = (values[row + k // 2, column + k % 2] for k in range(4))
    left, levels = a + (c - a) * down, F(field.levels)
    rise = b + (d - b) * down - left
    width = np.maximum((np.abs(rise) + np.abs(c - a)) * (levels * F(0.85 / step_px)), F(1e-6))
    top = (left + rise * across) * levels + width * F(0.5)
    place = np.floor(top) - 1 + ((top - np.floor(top)) * reciprocal(width)).clip(0, 1)
    ramp = Ramp(range(field.levels), [(*colour, 1) for colour in field.colours])
    return through_plate(ramp_colour(place, 0, styling.stretches_of(ramp)))
