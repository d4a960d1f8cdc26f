// The page about many runs: each figure against one setting, or against a cost.

const MOST_DOTS = 30;
const COSTS = ["cycles_total", "random_bits_used"];
const columns = [...data.settings, ...data.figures];
const numberIn = (cell) => (cell.trim() === "" ? NaN : Number(cell));
const distinct = (column) => [...new Set(data.rows.map((row) => row[column]))];
const numbersIn = (column) => distinct(column).map(numberIn).filter(Number.isFinite);
const varies = (column) => numbersIn(column).length > 1;

const sizes = data.settings.map((_, setting) => distinct(setting).length);
const richest = sizes.indexOf(most(sizes));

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

// A figure may have the ends of its confidence interval in columns of its own.
function intervalOf(figure) {
  const ends = ["low", "high"].map((end) => columns.indexOf(`${figure}_${end}`));
  return ends.includes(-1) ? [] : ends;
}

// Against a cost, each line follows the richest setting, and its dots are labelled with that.
function chart(column, across) {
  const isCost = across >= data.settings.length;
  const along = isCost ? richest : across;
  const names = distinct(across);
  const isNumeric = isCost || names.map(numberIn).every(Number.isFinite);
  const place = (row) => (isNumeric ? numberIn(row[across]) : row[across]);
  const interval = intervalOf(columns[column]);
  const lines = linesAlong(along);
  const draw = (x, y) => lines.map(({ name, rows, colour }, i) => {
    // The earlier ones are wider, so that they show where lines coincide.
    const width = 1.5 + (3 * (lines.length - 1 - i)) / lines.length;
    const points = rows.filter((row) => Number.isFinite(numberIn(row[column])))
      .map((row) => [x(place(row)), y(numberIn(row[column])), row]);
    if (!isCost) points.sort((a, b) => a[0] - b[0]);
    const marks = points.length > MOST_DOTS ? [] : points.flatMap(([cx, cy, row]) => [
      polyline(interval.map((end) => numberIn(row[end])).filter(Number.isFinite).map((end) => [cx, y(end)]), colour, 1),
      svg("circle", { cx, cy, r: width + 1, fill: colour }, tip(`${row[column]} at ${row[across]}\n${name}`)),
      ...(isCost ? [svg("text", { x: Math.round(cx) + 4, y: Math.round(cy) - 7 }, row[along])] : []),
    ]);
    return [polyline(isNumeric ? points.map(([px, py]) => [px, py]) : [], colour, width), ...marks];
  });
  return section(`figure-${column}`, columns[column],
    plot(columns[column], isNumeric ? scaleFor(numbersIn(across), isCost ? 0.08 : 0.03) : namedScale(names),
      scaleFor([column, ...interval].flatMap(numbersIn), 0.06), columns[across], draw),
    lines.length > 1 ? legend(lines.map(({ colour, name }) => [colour, name])) : [],
    isCost ? remark(`Beside each dot is its ${columns[along]}.`) : []);
}

const charts = html("div", { class: "pair" });
const figures = data.figures.map((_, i) => data.settings.length + i);
const intervalEnds = data.figures.flatMap(intervalOf);
const axes = [...data.settings.keys(), ...figures.filter((column) => COSTS.includes(columns[column]) && varies(column))];

function plotAgainst(choice) {
  const across = axes[choice];
  charts.replaceChildren(...figures
    .filter((column) => varies(column) && column !== across && !intervalEnds.includes(column))
    .map((column) => chart(column, across)));
}

plotAgainst(richest);
page.append(
  html("header", {},
    html("h1", {}, data.title),
    data.notes.map((note) => html("p", { class: "note" }, html("b", {}, "Note: "), note)),
    html("div", { class: "controls" },
      chooser("setting", "Plot against", axes.map((column) => columns[column]), plotAgainst, richest),
      html("span", { class: "faint" }, "Figures that never change are only in the table."))),
  charts,
  section("rows", counted(data.rows.length, "point"), table(columns, data.rows)));
