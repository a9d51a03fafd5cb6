// Paints a saver scene with a browser's canvas, from entities that are given. Trails are for orbits about the centre.
({ scene, passes, w, h }) => {
  let t;
  const sheet = () => Object.assign(document.createElement("canvas"), { width: w, height: h }).getContext("2d");
  const c = sheet(), U = Math.min(w, h), TAU = 2 * Math.PI, rad = (d) => (d * Math.PI) / 180;
  const sat = (x) => Math.min(1, Math.max(0, x)), gap = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
  const alpha = (hex, a) => `rgba(${hex.match(/\w\w/g).map((byte) => parseInt(byte, 16))}, ${a})`;
  const ramp = (g, stops) => (stops.forEach(([at, hex, a]) => g.addColorStop(at, alpha(hex, a))), g);
  const soft = (c, r, hex) => ramp(c.createRadialGradient(0, 0, 0, 0, 0, r), [[0, hex, 1], [0.35, hex, 0.75], [1, hex, 0]]);
  const trace = (points) => (c.beginPath(), points.forEach((p) => c.lineTo(p.x, p.y)));

  function edges(points) {
    const unit = (x, y) => ({ x: x / Math.hypot(x, y), y: y / Math.hypot(x, y) });
    const steps = points.slice(1).map((p, i) => unit(p.x - points[i].x, p.y - points[i].y));
    return points.map((p, i) => {
      const a = steps[i - 1] ?? steps[i], b = steps[i] ?? a, d = unit(a.x + b.x, a.y + b.y);
      const reach = p.r / Math.max(0.5, d.x * b.x + d.y * b.y);
      return [1, -1].map((side) => ({ x: p.x - side * d.y * reach, y: p.y + side * d.x * reach }));
    });
  }
  const outline = (pairs) => [...pairs.map((e) => e[0]), ...pairs.map((e) => e[1]).reverse()];

  function mark(s, r) {
    const last = s.points.length - 1, n = Math.max(24, 6 * last + 1);
    const points = Array.from({ length: n }, (_, i) => {
      const j = Math.min(last - 1, Math.floor((i * last) / (n - 1))), u = (i * last) / (n - 1) - j;
      const [x, y] = [0, 1].map((axis) => {
        const [p0, p1, p2, p3] = [-1, 0, 1, 2].map((k) => r * s.points[Math.min(last, Math.max(0, j + k))][axis]);
        if (s.curve === "linear") return p1 + (p2 - p1) * u;
        return p1 + ((p2 - p0) * u + (2 * p0 - 5 * p1 + 4 * p2 - p3) * u * u + (3 * p1 - p0 - 3 * p2 + p3) * u ** 3) / 2;
      });
      return { x, y, r: Math.max(0.5, c.lineWidth * Math.max(0.15, Math.sin((Math.PI * i) / (n - 1)))) / 2 };
    });
    if (!s.taper) return trace(points), c.stroke();
    const path = new Path2D(), pairs = edges(points);
    const cap = (p, from) => { const a = Math.atan2(from.y - p.y, from.x - p.x); path.arc(p.x, p.y, p.r, a, a - Math.PI, true); };
    outline(pairs).forEach((p, i) => (path.lineTo(p.x, p.y), i === n - 1 && cap(points[i], p)));
    cap(points[0], pairs[0][1]);
    c.fill(path);
  }

  function drawing(c, s, r, colour) {
    const [ox, oy] = s.origin ?? [0, 0], base = c.globalAlpha;
    const toLocal = new DOMMatrix().scale(s.span === "width" ? w / 2 : r, r).translate(-ox, -oy);
    const under = (path, m) => { const p = new Path2D(); p.addPath(path, m); return p; };
    for (const part of s.parts ?? [s]) {
      const path = under(new Path2D(part.path), toLocal), g = part.gradient;
      let space = toLocal;
      if (g?.units === "part") {
        const shape = document.body.appendChild(Object.assign(document.createElement("div"), { innerHTML: `<svg><path d="${part.path}"/></svg>` }));
        const b = shape.querySelector("path").getBBox();
        space = space.translate(b.x + b.width / 2, b.y + b.height / 2).scale(b.width / 2, b.height / 2);
      }
      c.save();
      c.setTransform(c.getTransform().multiply(space));
      c.globalAlpha = base * (part.opacity ?? 1);
      const paint = g && (g.from ? c.createLinearGradient(...g.from, ...g.to) : c.createRadialGradient(...g.focus, 0, ...g.center, g.radius));
      c.fillStyle = g ? ramp(paint, g.stops.map((x) => [x.at, x.color, x.opacity ?? 1])) : s.soft ? soft(c, 1, colour) : colour;
      c.fill(under(path, space.inverse()), part.fillRule ?? "nonzero");
      c.restore();
      if (!part.stroke) continue;
      const { color, width, join, cap, opacity } = part.stroke;
      Object.assign(c, { strokeStyle: color, lineWidth: width * r, lineJoin: join, lineCap: cap, globalAlpha: base * (part.opacity ?? 1) * opacity });
      c.stroke(path);
    }
  }

  function sprite(s, e) {
    const r = e.r, S = 2 * r;
    c.save();
    c.translate(e.x, e.y);
    c.rotate(e.rotation + (s.kind === "streak" || s.orient ? e.heading : 0));
    Object.assign(c, { globalAlpha: e.a, strokeStyle: e.colour, lineWidth: s.width * U, lineCap: "round", lineJoin: "round" });
    c.fillStyle = s.soft ? soft(c, r, e.colour) : e.colour;
    c.beginPath();
    if (s.kind === "circle" || s.kind === "ring") c.arc(0, 0, r, 0, TAU), s.kind === "ring" ? c.stroke() : c.fill();
    else if (s.kind === "streak") {
      c.strokeStyle = ramp(c.createLinearGradient(-S, 0, 0, 0), [[0, e.colour, 0], [1, e.colour, 1]]);
      trace([{ x: -S, y: 0 }, { x: 0, y: 0 }]), c.stroke();
    } else if (s.feather) {
      const mask = sheet(), fade = [[0, e.colour, 0], [s.feather / 2, e.colour, 1], [1 - s.feather / 2, e.colour, 1], [1, e.colour, 0]];
      for (const axis of [[w, 0], [0, h]]) {
        mask.fillStyle = ramp(mask.createLinearGradient(0, 0, ...axis), fade);
        mask.fillRect(0, 0, w, h);
        mask.globalCompositeOperation = "destination-in";
      }
      c.drawImage(mask.canvas, -r, -r * e.aspect, S, S * e.aspect);
    } else if (s.kind === "rect") c.fillRect(-r, -r * e.aspect, S, S * e.aspect);
    else if (s.kind === "bar") {
      const thickness = (s.thickness * S) / s.length;
      c.rotate((["right", "down", "left", "up"].indexOf(s.direction) * TAU) / 4);
      c.fillRect(0, -thickness / 2, (S * s.values[e.i % s.values.length]) / Math.max(...s.values), thickness);
    } else if (s.kind === "stroke") mark(s, r);
    else if (s.parts?.[0].path.includes("A")) {
      // Arcs cost enough points for the drawing to be laid down as a whole.
      const whole = sheet();
      whole.setTransform(c.getTransform());
      drawing(whole, s, r, e.colour);
      c.resetTransform(), c.drawImage(whole.canvas, 0, 0);
    } else if (s.path || s.parts) drawing(c, s, r, e.colour);
    else {
      const corner = (_, k) => [Math.sin((TAU * k) / s.sides), -Math.cos((TAU * k) / s.sides)];
      trace((s.points ?? Array.from({ length: s.sides }, corner)).map(([x, y]) => ({ x: r * x, y: r * y }))), c.fill();
    }
    c.restore();
  }

  function trails(layer, entities) {
    const { sprite: s, trail: { length, fade = 1 } } = layer, n = Math.min(24, Math.ceil(length / 50));
    const back = (e, k) => {
      const turn = (-rad(layer.motion.speed[0]) * k * length) / 1000, x = e.x - w / 2, y = e.y - h / 2;
      const place = { x: w / 2 + x * Math.cos(turn) - y * Math.sin(turn), y: h / 2 + x * Math.sin(turn) + y * Math.cos(turn) };
      const rotation = e.rotation - (rad(layer.spin ?? 0) * k * length) / 1000;
      return { ...e, ...place, k, rotation, heading: e.heading + turn, r: e.r * (1 - 0.7 * k), a: e.a * (1 - k * fade) };
    };
    const spans = (e) => Array.from({ length: n }, (_, j) => [back(e, j / n), back(e, (j + 1) / n)]).filter(([, b]) => b.a > 0 && b.k * length <= t);
    const cut = (e, [a, b], pieces) => Array.from({ length: pieces }, (_, i) => back(e, a.k + ((b.k - a.k) * (i + 1)) / pieces));
    const area = entities.flatMap(spans).reduce((sum, [a, b]) => sum + gap(a, b) * (a.r + b.r), 0);
    return (e) => {
      if (s.soft) {
        for (const [a, b] of spans(e)) {
          const d = gap(a, b), pieces = d > b.r ? Math.ceil((2 * d) / b.r) : 1;
          for (const p of cut(e, [a, b], pieces)) {
            const share = pieces > 1 ? Math.min(1, d / (pieces * 2 * p.r)) : 1;
            sprite(s, { ...p, a: layer.blend === "lighter" ? p.a * share : 1 - (1 - p.a) ** share });
          }
        }
      } else if (s.kind === "circle" && area <= 0.1 * w * h) {
        const points = [e, ...spans(e).flatMap((span) => cut(e, span, Math.min(8, Math.ceil(gap(...span) / 12))))], pairs = edges(points);
        for (let first = 1, last; first < points.length; first = last) {
          for (last = first; last < points.length && points[first].a - points[last].a <= Math.max(0.004, 0.04 * e.a); ) last++;
          Object.assign(c, { fillStyle: e.colour, globalAlpha: points.slice(first, last).reduce((sum, p) => sum + p.a, 0) / (last - first) });
          trace(outline(pairs.slice(first - 1, last))), c.fill();
        }
      } else spans(e).forEach(([, b]) => sprite(s, b));
    };
  }

  function hash(i, j, seed) {
    let z = Math.imul(i, 0x27d4eb2d) ^ Math.imul(j, 0x165667b1) ^ Math.imul(seed, 0x9e3779b1);
    z = Math.imul(z ^ (z >>> 15), 0x85ebca6b);
    z = Math.imul(z ^ (z >>> 13), 0xc2b2ae35);
    return ((z ^ (z >>> 16)) >>> 0) / 2 ** 32;
  }
  function raster(width, height, colourAt) {
    const image = new ImageData(width, height), canvas = Object.assign(document.createElement("canvas"), { width, height });
    for (let i = 0; i < width * height; i++) image.data.set([...colourAt(i % width, Math.floor(i / width)).map(Math.round), 255], 4 * i);
    return canvas.getContext("2d").putImageData(image, 0, 0), canvas;
  }

  function field({ scale, bands, octaves, warp, quantize, drift }) {
    const between = (a, b, k) => a + (b - a) * k, eased = (x) => (x - Math.floor(x)) ** 2 * (3 - 2 * (x - Math.floor(x)));
    const noise = (x, y, seed) => {
      const row = (j) => between(hash(Math.floor(x), j, seed), hash(Math.floor(x) + 1, j, seed), eased(x));
      return between(row(Math.floor(y)), row(Math.floor(y) + 1), eased(y));
    };
    const sum = (x, y, seed) => [0, 1, 2, 3].slice(0, octaves)
      .reduce((all, k) => all + noise(2 ** k * x + 17.3 * k, 2 ** k * y + 31.7 * k, scene.seed + seed + 101 * k) / 2 ** k, 0) / (2 - 2 ** (1 - octaves)) - 0.5;
    const [across, down] = [w, h].map((side) => Math.round((96 * side) / U)), turn = (TAU * 100 * Math.floor(t / 100)) / drift.period;
    const inks = bands.map((hex) => hex.match(/\w\w/g).map((byte) => parseInt(byte, 16))), last = bands.length - 1;
    c.imageSmoothingEnabled = !quantize;
    c.drawImage(raster(across, down, (i, j) => {
      const x = (scale * (i + 0.5) * w) / across / U + drift.amount * Math.sin(turn), y = (scale * (j + 0.5) * h) / down / U + drift.amount * Math.cos(turn);
      const v = sat(0.5 + [1.45, 1.8, 1.95, 2][octaves - 1] * sum(x + 2 * warp * sum(x + 5.2, y + 1.3, 7919), y + 2 * warp * sum(x + 1.7, y + 9.2, 104729), 0));
      const place = last * (quantize ? Math.min(quantize - 1, Math.floor(v * quantize)) / (quantize - 1) : v), below = Math.min(last - 1, Math.floor(place));
      return inks[below].map((ink, channel) => between(ink, inks[below + 1][channel], place - below));
    }), 0, 0, w, h);
    c.imageSmoothingEnabled = true;
  }

  function paintBackground({ type, color, stops, drift, band }) {
    if (type === "field") return field(scene.background);
    const moved = stops?.map((s, i) => [sat(s.at + drift.amount * Math.sin(TAU * (t / drift.period + i / stops.length))), s.color, 1]);
    c.fillStyle = color ?? ramp(c.createLinearGradient(0, 0, 0, h), moved);
    c.fillRect(0, 0, w, h);
    if (band) (c.fillStyle = band.color), c.fillRect(0, h - band.height * U, w, band.height * U);
  }

  const paintLayers = (cast) => scene.layers.forEach((layer, index) => {
    const group = scene.groups[layer.group] ?? {}, { edges } = cast[index];
    const entities = cast[index].entities.map((e) => ({ ...e, a: e.a * (layer.opacity ?? 1) * (group.opacity ?? 1) }));
    c.save();
    c.globalCompositeOperation = layer.blend ?? "source-over";
    for (const { x = 0, y = 0, scale = 1, scaleX = 1, rotate = 0 } of [group.transform ?? {}, layer.transform ?? {}])
      c.translate(w / 2 + x * U, h / 2 + y * U), c.rotate(rad(rotate)), c.scale(scale * scaleX, scale), c.translate(-w / 2, -h / 2);
    for (const [i, dx, dy] of edges) {
      const e = entities[i], falloff = 1 - Math.hypot(dx, dy) / (layer.links.maxDist * U);
      Object.assign(c, { strokeStyle: e.colour, globalAlpha: e.a * falloff, lineWidth: layer.links.width * U });
      trace([e, { x: e.x + dx, y: e.y + dy }]), c.stroke();
    }
    const trail = layer.trail && trails(layer, entities);
    for (const e of entities) trail?.(e), sprite(layer.sprite, e);
    c.restore();
  });

  function paintFinish({ grain, dither }) {
    const step = Math.floor((12 * t) / 1000), [ox, oy] = [1, 2].map((axis) => Math.floor(256 * hash(step, axis, scene.seed)));
    const speck = (x, y) => Math.min(255, 128 + 255 * ((hash(x, y, scene.seed) + hash(x, y, scene.seed + 0x5bd1e995)) / 2 - 0.5));
    const rank = (x, y) => [0, 1, 2].reduce((all, bit) => 4 * all + [0, 2, 3, 1][((x >> bit) & 1) + 2 * ((y >> bit) & 1)], 0);
    const tiles = [[0.35 * grain, 256, (x, y) => speck((x + ox) % 256, (y + oy) % 256)], [0.25 * dither, 8, (x, y) => (255 * (rank(x, y) + 0.5)) / 64]];
    for (const [globalAlpha, side, grey] of tiles) {
      const fillStyle = c.createPattern(raster(side, side, (x, y) => Array(3).fill(grey(x, y))), "repeat");
      Object.assign(c, { globalAlpha, fillStyle, globalCompositeOperation: "overlay" }).fillRect(0, 0, w, h);
    }
  }

  passes.forEach((pass, index) => {
    t = pass.t;
    c.globalAlpha = index ? 1 - scene.ghosting : 1;
    paintBackground(scene.background);
    paintLayers(pass.cast);
  });
  if (scene.finish) paintFinish(scene.finish);
  return c.canvas.toDataURL().split(",")[1];
};
