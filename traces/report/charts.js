// What all the charts share. Chart.js draws them.

const PALETTE = [
  "#3577d8", "#e08a1e", "#2a9d68", "#d0483f", "#9166d8", "#1d9db3", "#c9559b", "#8c8c2b",
  "#a5734f", "#62708a", "#76b82a", "#f28b9b",
];
const GREY = "#8c97a6";

// No two are the same. Beyond the palette, each hue is the golden angle on from the last.
const colourAt = (index) =>
  PALETTE[index] ?? `hsl(${((index * 137.508) % 360).toFixed(1)}, 60%, ${[64, 38, 51][index % 3]}%)`;

const themed = (name) => getComputedStyle(page).getPropertyValue(`--${name}`).trim();

function followScheme() {
  Chart.defaults.color = themed("faint");
  Chart.defaults.borderColor = themed("rule");
  // A chart has copied the defaults that it was made with.
  for (const chart of Object.values(Chart.instances)) {
    for (const { ticks, title, grid } of Object.values(chart.config.options.scales)) {
      ticks.color = title.color = themed("faint");
      grid.borderColor = grid.tickColor = themed("rule");
      if (typeof grid.color === "string") grid.color = themed("rule");
    }
    chart.update();
  }
}

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, locale: "en-GB" });
Chart.defaults.font.family = "system-ui, sans-serif";
Chart.defaults.plugins.legend.display = false; // Ours wrap, and can be read out.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followScheme);
followScheme();

function numberText(value, digits = 6) {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return value.toExponential(digits - 1).replace(/\.?0+e/, "e");
  return (value + 0).toLocaleString("en-GB", { maximumSignificantDigits: digits });
}

// With as many digits as it takes to tell the tick from its neighbours.
function tickText(value, _, ticks) {
  const step = Math.abs(ticks.at(-1).value - ticks[0].value) / (ticks.length - 1);
  if (Math.abs(value) < step * 1e-9) return "0";
  const digits = Math.ceil(Math.log10(Math.abs(value) / step)) + 3;
  return numberText(value, digits >= 1 ? Math.min(digits, 17) : 6);
}

const titled = (text) => ({ display: true, text });

// On a narrow range, Chart.js may give the last tick twice. Where it must leave ticks out, it keeps
// the major one.
function tidyTicks(scale) {
  scale.ticks = distinct(scale.ticks.map(({ value }) => value)).map((value) => ({ value, major: value === 0 }));
}

const linearAxis = (title, { ticks, ...options } = {}) => ({
  type: "linear", title: titled(title), afterBuildTicks: tidyTicks, ...options,
  ticks: { callback: tickText, maxRotation: 0, autoSkipPadding: 14, includeBounds: false, major: { enabled: true }, ...ticks },
});

// Returns the axis, and `place`, which says where a number goes. Zero has no logarithm, so it gets a
// place of its own, one power of ten below the rest.
function logAxis(title, numbers) {
  const hasZero = numbers.includes(0);
  const lowest = Math.floor(Math.log10(least(numbers.filter((number) => number > 0)))) - (hasZero ? 1 : 0);
  const highest = Math.max(Math.ceil(Math.log10(most(numbers))), lowest + 1);
  const powers = Array.from({ length: highest - lowest + 1 }, (_, i) => Number(`1e${lowest + i}`));
  const axis = linearAxis(`${title} (log scale${hasZero ? ", and 0" : ""})`, {
    type: "logarithmic", min: powers[0], max: powers.at(-1),
    afterBuildTicks: (scale) => { scale.ticks = powers.map((value) => ({ value })); },
    ticks: { callback: (value) => (hasZero && value === powers[0] ? "0" : numberText(value)) },
  });
  return { axis, place: (number) => (number === 0 ? powers[0] : number) };
}

// Down the left side, where any number of names have room. Long ones go on to a second line.
function namedAxis(title, names) {
  function callback(index) {
    const [name, letters] = [[...names[index]], Math.floor(this.chart.width / 22)];
    if (name.length <= letters) return names[index];
    const rest = name.length <= 2 * letters ? name.slice(letters) : ["\u2026", ...name.slice(1 - letters)];
    return [name.slice(0, letters).join(""), rest.join("")];
  }
  return {
    type: "category", labels: names, offset: true, title: titled(title),
    grid: { offset: true, drawTicks: false }, ticks: { autoSkip: false, padding: 6, callback },
  };
}

const heightFor = (rows, pitch = 30) => rows * pitch + 62;

// For an axis on which zero is the ideal.
const STRONG_ZERO = { color: ({ tick }) => themed(tick?.value === 0 ? "faint" : "rule") };

// A point may have an `interval` along its value's axis, a `note` to stand beside it or, if it is a
// bar, a `label` for the inside.
Chart.register({
  id: "annotations",
  afterDatasetDraw({ ctx, data: { datasets }, scales, options }, { index, meta }) {
    const isAcross = options.indexAxis === "y";
    ctx.save();
    Object.assign(ctx, { font: `12px ${Chart.defaults.font.family}`, textBaseline: "middle", lineWidth: 1.5 });
    datasets[index].data.forEach((point, i) => {
      const { x, y, base, skip, options: style } = meta.data[i];
      if (skip || !point) return;
      if (point.interval) {
        const [low, high] = point.interval.map((end) => scales[isAcross ? "x" : "y"].getPixelForValue(end));
        const at = (along, aside) => (isAcross ? [along, y + aside] : [x + aside, along]);
        ctx.strokeStyle = style.borderColor;
        ctx.stroke(new Path2D(
          `M${at(low, -4)} L${at(low, 4)} M${at(low, 0)} L${at(high, 0)} M${at(high, -4)} L${at(high, 4)}`));
      }
      if (point.note) {
        ctx.fillStyle = themed("faint");
        ctx.fillText(point.note, x + 6, meta.type === "bar" ? y : y - 10);
      }
      if (point.label && x - base > 30 && ctx.measureText(point.label).width + 10 < x - base) {
        ctx.fillStyle = "#fff";
        ctx.fillText(point.label, base + 5, y);
      }
    });
    ctx.restore();
  },
});

const undrawn = [];

// A box for a chart, which `drawCharts` draws once it is on the page and has a width. A point's
// `tip` is shown when the pointer is on it.
function chart(label, { type, datasets, x, y, height = 270, indexAxis = "x", ...otherAxes }) {
  const canvas = html("canvas", { role: "img", "aria-label": label });
  const tooltip = {
    filter: ({ raw }) => raw?.tip,
    callbacks: { title: () => "", label: ({ raw }) => raw.tip.split("\n") },
  };
  undrawn.push([canvas, {
    type, data: { datasets },
    options: { indexAxis, scales: { x, y, ...otherAxes }, plugins: { tooltip }, layout: { padding: { top: 8, right: 8 } } },
  }]);
  return html("div", { class: "chart", style: `height: ${height}px` }, canvas);
}

function drawCharts() {
  for (const old of Object.values(Chart.instances)) if (!old.canvas.isConnected) old.destroy();
  for (const [canvas, config] of undrawn.splice(0)) if (canvas.isConnected) new Chart(canvas, config);
}

// Named rows of slices. A slice has `row`, `begin`, `end`, `colour`, `label` and `tip`.
function tracks(label, rowTitle, rows, slices, x) {
  const points = slices.map((slice) => ({ ...slice, x: [slice.begin, slice.end], y: rows[slice.row] }));
  const datasets = groupsOf(points, (point) => point.colour).map((group) => ({
    data: group, backgroundColor: group[0].colour,
    grouped: false, barThickness: 20, minBarLength: 1.5, borderSkipped: false, inflateAmount: 0,
  }));
  return chart(label, {
    type: "bar", indexAxis: "y", datasets, x, y: namedAxis(rowTitle, rows), height: heightFor(rows.length, 26),
  });
}

// Over the cycles [begin, end). The last tick is the end.
function timeline(label, rowTitle, rows, slices, begin, end) {
  const shown = slices.filter((slice) => slice.begin >= begin && slice.end <= end).map((slice) => ({
    ...slice, label: slice.name,
    tip: `${slice.name}\n${counted(slice.end - slice.begin, "cycle")}, from ${grouped(slice.begin)} to ${grouped(slice.end)}`,
  }));
  const last = Math.max(end, begin + 1);
  const afterBuildTicks = (scale) => {
    const room = ((last - begin) * (grouped(last).length * 8 + 16)) / (scale.chart.width - 130);
    const values = [begin];
    for (const { value } of scale.ticks) if (value >= values.at(-1) + room && value <= last - room) values.push(value);
    scale.ticks = [...values, last].map((value) => ({ value }));
  };
  return tracks(label, rowTitle, rows, shown, linearAxis("cycle", {
    min: begin, max: last, afterBuildTicks, ticks: { precision: 0, autoSkip: false, callback: grouped },
  }));
}
