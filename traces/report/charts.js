// Scales, axes and rows of slices, in SVG.

const FULL_WIDTH = 1080;
const HALF_WIDTH = 520;
const PALETTE = ["#2f6fd0", "#e08a1e", "#2a9d68", "#c8443c", "#8a5cd0", "#1d9db3", "#c9559b", "#85852a"];

const canvas = (width, height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, ...children);

const tip = (text) => svg("title", {}, text);

function tickText(value) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e9)) {
    return value.toExponential(3).replace(/\.?0+e/, "e");
  }
  return value.toLocaleString("en-GB", { maximumSignificantDigits: 9 });
}

// A scale has `share`, from 0 to 1, for a value; and `ticks`, each a value and its text.
function linearScale(low, high, smallestStep = 0) {
  if (low === high) [low, high] = [low - 1, high + 1];
  const rough = (high - low) / 7;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max([1, 2, 5, 10].find((n) => n * power >= rough) * power, smallestStep);
  const first = Math.ceil(low / step);
  const values = Array.from({ length: Math.floor(high / step) - first + 1 },
    (_, i) => (first + i) * step + 0);
  return {
    share: (value) => (value - low) / (high - low),
    ticks: values.map((value) => [value, tickText(value)]),
  };
}

function logScale(low, high) {
  const powers = linearScale(Math.floor(Math.log10(low)), Math.ceil(Math.log10(high)), 1);
  return {
    share: (value) => Math.max(powers.share(Math.log10(value)), 0), // Zero lies on the edge.
    ticks: powers.ticks.map(([power]) => [10 ** power, tickText(10 ** power)]),
  };
}

const namedScale = (names) => ({
  share: (name) => (names.indexOf(name) + 0.5) / names.length,
  ticks: names.map((name) => [name, name]),
});

// Two axes. `draw` gets the functions that place a value on each, and returns the marks.
function plot(label, across, up, axisName, draw) {
  const [left, right, top, bottom] = [76, HALF_WIDTH - 32, 8, 226];
  const x = (value) => left + across.share(value) * (right - left);
  const y = (value) => bottom - up.share(value) * (bottom - top);
  // Where the numbers along the bottom would touch, only every other one is written.
  const isCrowded = typeof across.ticks[0]?.[0] === "number" &&
    sum(across.ticks.map(([, text]) => text.length + 1)) * 7 > right - left;
  return canvas(HALF_WIDTH, bottom + 40, label,
    up.ticks.map(([value, text]) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, text),
    ]),
    across.ticks.filter((_, i) => !isCrowded || i % 2 === 0).map(([value, text]) =>
      svg("text", { x: x(value), y: bottom + 16, "text-anchor": "middle" }, text)),
    svg("text", { x: (left + right) / 2, y: bottom + 35, "text-anchor": "middle" }, axisName),
    draw(x, y));
}

const polyline = (points, colour, width = 2) =>
  svg("polyline", { class: "line", stroke: colour, "stroke-width": width, points: points.join(" ") });

// Named rows over the cycles [begin, end). A slice has `row`, `begin`, `end`, `name` and `colour`.
function tracks(label, rows, slices, begin, end) {
  const [left, right, pitch, letterWidth] = [70, FULL_WIDTH - 24, 26, 7.5];
  const scale = linearScale(begin, Math.max(end, begin + 1), 1);
  const x = (cycle) => left + scale.share(cycle) * (right - left);
  const bottom = rows.length * pitch;
  const draw = (slice) => {
    const [start, y] = [x(slice.begin), slice.row * pitch];
    const width = x(slice.end) - start;
    const where = `${counted(slice.end - slice.begin, "cycle")} from ${grouped(slice.begin)}`;
    const box = svg("rect",
      { class: "slice", x: start, y, width: Math.max(width - 0.5, 0.6), height: pitch - 4, fill: slice.colour },
      tip(`${slice.name}: ${where}`));
    if (width < slice.name.length * letterWidth + 10) return box;
    return [box, svg("text", { class: "inside", x: start + 5, y: y + 15 }, slice.name)];
  };
  return canvas(FULL_WIDTH, bottom + 20, label,
    scale.ticks.map(([cycle, text]) => [
      svg("line", { class: "grid", x1: x(cycle), x2: x(cycle), y1: 0, y2: bottom }),
      svg("text", { x: x(cycle), y: bottom + 14, "text-anchor": "middle" }, text),
    ]),
    rows.map((name, row) => svg("text", { x: 0, y: row * pitch + 15 }, name)),
    slices.filter((slice) => slice.begin >= begin && slice.end <= end).map(draw));
}
