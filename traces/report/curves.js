// The page about many runs: each figure against one setting.

const MOST_DOTS = 30;
const numberIn = (cell) => (cell.trim() === "" ? NaN : Number(cell));
const distinct = (column) => [...new Set(data.rows.map((row) => row[column]))];

// Logarithmic where the values span over two powers of ten and most are crowded at the low end.
function scaleFor(numbers, margin) {
  const [low, high] = [least(numbers), most(numbers)];
  const smallest = least(numbers.filter((number) => number > 0));
  const crowded = numbers.filter((number) => number < high / 8).length;
  if (low >= 0 && high > 100 * smallest && 2 * crowded >= numbers.length) return logScale(smallest, high);
  const room = (high - low) * margin;
  return linearScale(low - room, high + room, numbers.every(Number.isInteger) ? 1 : 0);
}

// The rows, by their other settings.
function linesAlong(setting) {
  const lines = new Map();
  for (const row of data.rows) {
    const name = data.settings.flatMap((key, i) => (i === setting ? [] : `${key} = ${row[i]}`)).join(", ");
    if (!lines.has(name)) lines.set(name, []);
    lines.get(name).push(row);
  }
  return [...lines].map(([name, rows], i) => ({ name, rows, colour: PALETTE[i % PALETTE.length] }));
}

function chart(figure, column, setting) {
  const values = distinct(column).map(numberIn).filter(Number.isFinite);
  const names = distinct(setting);
  const isNumeric = names.map(numberIn).every(Number.isFinite);
  const place = (row) => (isNumeric ? numberIn(row[setting]) : row[setting]);
  const lines = linesAlong(setting);
  const draw = (x, y) => lines.map(({ name, rows, colour }, i) => {
    // The earlier ones are wider, so that they show where lines coincide.
    const width = 1.5 + (3 * (lines.length - 1 - i)) / lines.length;
    const points = rows.filter((row) => Number.isFinite(numberIn(row[column])))
      .map((row) => [x(place(row)), y(numberIn(row[column])), row]).sort((a, b) => a[0] - b[0]);
    const dots = points.length > MOST_DOTS ? [] : points.map(([cx, cy, row]) =>
      svg("circle", { cx, cy, r: width + 1, fill: colour }, tip(`${row[column]} at ${row[setting]}\n${name}`)));
    return [polyline(isNumeric ? points.map(([px, py]) => [px, py]) : [], colour, width), ...dots];
  });
  return section(`figure-${column}`, figure,
    plot(figure, isNumeric ? scaleFor(names.map(numberIn), 0.03) : namedScale(names),
      scaleFor(values, 0.06), data.settings[setting], draw),
    lines.length > 1 ? legend(lines.map(({ colour, name }) => [colour, name])) : []);
}

const charts = html("div", { class: "pair" });

function plotAgainst(setting) {
  charts.replaceChildren(...data.figures.flatMap((figure, i) => {
    const column = data.settings.length + i;
    const varies = distinct(column).map(numberIn).filter(Number.isFinite).length > 1;
    return varies ? chart(figure, column, setting) : [];
  }));
}

const sizes = data.settings.map((_, setting) => distinct(setting).length);
const richest = sizes.indexOf(most(sizes));
plotAgainst(richest);
page.append(
  html("header", {},
    html("h1", {}, data.title),
    data.notes.map((note) => html("p", { class: "note" }, html("b", {}, "Note: "), note)),
    html("div", { class: "controls" },
      chooser("setting", "Plot against", data.settings, plotAgainst, richest),
      html("span", { class: "faint" }, "Figures that never change are only in the table."))),
  charts,
  section("rows", counted(data.rows.length, "point"), table([...data.settings, ...data.figures], data.rows)));
