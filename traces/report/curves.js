// The page about many runs: each figure against one setting, or against a cost.

// Beyond these a chart could not be read, or a browser would take long over the table.
const [MOST_DOTS, MOST_LINES, MOST_NAMES, MOST_LISTED, MOST_ROWS] = [30, 64, 100, 5, 2000];
const COSTS = ["cycles_total", "random_bits_used"];
const BIASES = ["mean_error_ulp", "magnitude_bias_ulp"];
const STANDARD_ERRORS = 3; // As on the page of one run.
const SHAPES = [["circle", "\u25cb"], ["rect", "\u25a1"], ["triangle", "\u25b3"], ["rectRot", "\u25c7"], ["cross", "+"]];
const DASHES = [[], [8, 4], [2, 3]];
const UNITS = [[/^cycles_/, "cycles"], [/_ulp$/, "ulp"], [/_seconds$/, "seconds"], [/_bytes$/, "bytes"],
  [/^(overflowed|flushed)$/, "elements"], [/^utilisation$/, "share of tile-cycles"]];

const columns = [...data.settings, ...data.figures];
const settings = [...data.settings.keys()];
const figures = data.figures.map((_, i) => settings.length + i);
const figureNamed = (name) => figures.find((column) => columns[column] === name);
const [statusColumn, reasonColumn] = ["status", "reason"].map(figureNamed);

const numberIn = (cell = "") => (cell.trim() === "" ? NaN : Number(cell));
const hasFailed = (row) => statusColumn !== undefined && row[statusColumn] !== "ok";
const valuesOf = (column, rows = data.rows) => distinct(rows.map((row) => row[column]));
const numbersIn = (column, rows) => valuesOf(column, rows).map(numberIn).filter(Number.isFinite);
const varies = (column) => numbersIn(column).length > 1;
// Seeds of 64 bits can differ and yet be the same to JavaScript.
const isNumeric = (column) =>
  column >= settings.length || distinct(numbersIn(column)).length === valuesOf(column).length;
const nameOf = (row, which) => which.map((setting) => `${columns[setting]} = ${row[setting]}`).join(", ");
const listed = (names, separator) => names.slice(0, MOST_LISTED).join(separator) +
  (names.length > MOST_LISTED ? `${separator}and ${grouped(names.length - MOST_LISTED)} more` : "");

const sizes = settings.map((setting) => valuesOf(setting).length);
const settingsBut = (setting) => settings.filter((other) => other !== setting && sizes[other] > 1);
const cellsKey = (row, which) => JSON.stringify(which.map((column) => row[column]));
const hasEffect = (setting) => groupsOf(data.rows, (row) => cellsKey(row, settingsBut(setting)))
  .some((rows) => rows.some((row) => cellsKey(row, figures) !== cellsKey(rows[0], figures)));
// Of the settings that change anything, the one with the most values.
const worth = settings.map((setting) => (hasEffect(setting) ? sizes[setting] : 0));
const richest = worth.indexOf(most(worth));

// Logarithmic where the values span over two powers of ten and most are crowded at the low end.
// Otherwise it has a share of their range to spare at each end, but not beyond zero.
function axisFor(title, numbers, spare, options = {}) {
  const [low, high] = [least(numbers), most(numbers)];
  const crowded = numbers.filter((number) => number < high / 8).length;
  if (low >= 0 && high > 100 * least(numbers.filter((number) => number > 0)) && 2 * crowded >= numbers.length) {
    return logAxis(title, numbers);
  }
  const ticks = numbers.every(Number.isInteger) ? { precision: 0 } : {};
  const room = spare * (high - low);
  const suggestedMin = Math.max(low - room, low < 0 ? -Infinity : 0);
  return {
    axis: linearAxis(title, { suggestedMin, suggestedMax: high + room, ticks, ...options }),
    place: (number) => number,
  };
}

// A figure may have the ends of its confidence interval in columns of its own, or a standard error.
const endsOf = (column) => ["low", "high"].map((end) => figureNamed(`${columns[column]}_${end}`));

function intervalOf(row, column) {
  const error = numberIn(row[figureNamed("standard_error_ulp")]);
  const ends = BIASES.includes(columns[column])
    ? [-1, 1].map((side) => numberIn(row[column]) + side * STANDARD_ERRORS * error)
    : endsOf(column).map((end) => numberIn(row[end]));
  return ends.every(Number.isFinite) ? ends : undefined;
}

// The rows, by their other settings. Lines that would lie on top of each other become one.
function linesOf(rows, along, column, across) {
  const others = settingsBut(along);
  const all = groupsOf(rows, (row) => cellsKey(row, others)).map((members, index) => ({ members, index }));
  const shapeOf = ({ members }) => JSON.stringify(members.map((row) => [row[across], row[column], hasFailed(row)]));
  return groupsOf(all, shapeOf).map((same) => {
    const firsts = same.map(({ members }) => members[0]);
    // A setting is not named if the line stands for every one of its values.
    const telling = others.filter((setting) => groupsOf(firsts, (row) => nameOf(row, others.filter((each) => each !== setting)))
      .some((group) => group.length < valuesOf(setting, rows).length));
    const names = telling.length === 1
      ? `${columns[telling[0]]} = ${listed(valuesOf(telling[0], firsts), "; ")}`
      : listed(distinct(firsts.map((row) => nameOf(row, telling))), "; ");
    const rest = others.filter((setting) => !telling.includes(setting) && valuesOf(setting, rows).length > 1);
    const name = [names, ...rest.map((setting) => `every ${columns[setting]}`)].filter(Boolean).join(", ");
    const aside = same[0].members.every(hasFailed) ? " (all failed)" : same.length > 1 ? ` (${same.length} lines coincide)` : "";
    return { ...same[0], name: name && name + aside };
  });
}

// Against a cost, each line follows the richest setting, and its dots are labelled with that. Names
// go down the side, and their dots are not joined.
function figureSection(rows, column, across) {
  const [id, title] = [`figure-${column}`, columns[column]];
  const isCost = across >= settings.length;
  const along = isCost ? richest : across;
  const isNamed = !isNumeric(across);
  const names = valuesOf(across, rows);
  const allLines = linesOf(rows, along, column, across);
  const lines = allLines.slice(0, MOST_LINES);
  const positionOf = (row) => (isNamed ? names.indexOf(row[across]) : numberIn(row[across]));
  const isPlaced = (row) => Number.isFinite(positionOf(row)) && !(isNamed && positionOf(row) >= MOST_NAMES);
  const shown = lines.flatMap((line) => line.members).filter(isPlaced);
  const numbers = numbersIn(column, shown);
  if (!numbers.length) return section(id, title, remark("None of these points has this figure."));

  const ends = shown.flatMap((row) => intervalOf(row, column) ?? []);
  const isBias = BIASES.includes(title) || ends.length > 0;
  const unit = UNITS.find(([pattern]) => pattern.test(title))?.[1] ?? (title.length > 20 ? "value" : title);
  const value = axisFor(unit, [...numbers, ...ends], 0.05, isBias ? { beginAtZero: true, grid: STRONG_ZERO } : {});
  const position = isNamed
    ? { axis: namedAxis(columns[across], names.slice(0, MOST_NAMES)), place: (index) => names[index] }
    : axisFor(columns[across], numbersIn(across, shown), isCost ? 0.1 : 0);
  const pointAt = (row, number) => {
    const [at, size] = [position.place(positionOf(row)), Number.isFinite(number) ? value.place(number) : null];
    return isNamed ? { x: size, y: at } : { x: at, y: size };
  };

  const datasets = lines.map(({ members, index, name }, i) => {
    const placed = members.filter(isPlaced);
    if (!isCost) placed.sort((a, b) => positionOf(a) - positionOf(b));
    const hasDots = isNamed || placed.length <= MOST_DOTS;
    const points = placed.map((row) => ({
      ...pointAt(row, hasFailed(row) ? NaN : numberIn(row[column])),
      interval: hasDots ? intervalOf(row, column)?.map(value.place) : undefined,
      note: isCost && hasDots ? row[along] : undefined,
      tip: `${row[column]} at ${nameOf(row, [across])}${name ? `\n${name}` : ""}`,
    }));
    // The earlier ones are larger, so that they show where points coincide.
    const radius = 3.5 + (3 * (lines.length - 1 - i)) / lines.length;
    const isAlone = (j) => [j - 1, j + 1].every((k) => (points[k]?.y ?? null) === null);
    return {
      label: name, data: points, showLine: !isNamed, clip: false, borderWidth: 2, order: -i,
      borderColor: colourAt(index), backgroundColor: "transparent", borderDash: DASHES[index % DASHES.length],
      pointStyle: SHAPES[index % SHAPES.length][0], pointBorderWidth: 2, pointHitRadius: 4,
      pointRadius: points.map((_, j) => (hasDots || isAlone(j) ? radius : 0)),
    };
  });
  const failed = shown.filter(hasFailed);
  const marks = failed.map((row) => ({ ...pointAt(row, numberIn(row[column])), tip: `${nameOf(row, settings)}\n${row[statusColumn]}` }));
  const markAll = (points, options) => ({
    label: "failed", data: points, showLine: false, clip: false, order: -MOST_LINES,
    pointStyle: "crossRot", pointRadius: 7, pointBorderWidth: 3, borderColor: () => themed("failure"), ...options,
  });
  // A point with no figure is marked on the edge of the chart, through an axis that is not drawn.
  const side = isNamed ? "x" : "y";
  datasets.push(markAll(marks.filter((mark) => mark[side] !== null)),
    markAll(marks.filter((mark) => mark[side] === null).map((mark) => ({ ...mark, [side]: 0 })), { [`${side}AxisID`]: "edge" }));

  const key = ({ index, name }) =>
    html("span", {}, html("b", { class: "shape", style: `color: ${colourAt(index)}` }, SHAPES[index % SHAPES.length][1]), name);
  const remarks = [
    ends.length && (BIASES.includes(title) ? "The bars reach three standard errors." : "The bars are confidence intervals."),
    isCost && `Beside each dot is its ${columns[along]}.`,
    allLines.length > lines.length && `Only the first ${lines.length} of ${grouped(allLines.length)} lines are drawn; choose a value above to see others.`,
    isNamed && names.length > MOST_NAMES && `Only the first ${MOST_NAMES} of ${grouped(names.length)} values are drawn.`,
  ].filter(Boolean);
  return section(id, title,
    chart(`${title} against ${columns[across]}`, {
      type: "line", datasets, edge: { axis: side, type: "linear", display: false, min: 0, max: 1 },
      ...(isNamed
        ? { indexAxis: "y", x: value.axis, y: position.axis, height: heightFor(Math.max(position.axis.labels.length, 3)) }
        : { x: position.axis, y: value.axis }),
    }),
    html("div", { class: "legend" }, lines.filter((line) => line.name).map(key),
      failed.length ? html("span", {}, html("b", { class: "shape failed" }, "\u2715"), "failed") : []),
    remarks.length ? remark(remarks.join(" ")) : []);
}

function failures() {
  const failed = data.rows.filter(hasFailed);
  if (!failed.length) return [];
  const details = groupsOf(failed, (row) => row[reasonColumn]).slice(0, MOST_NAMES).map((rows) =>
    [rows[0][reasonColumn] ?? rows[0][statusColumn],
      html("small", { class: "faint" }, `At ${listed(rows.map((row) => nameOf(row, settings)), "; ")}`)]);
  return verdict({ kind: "failure", text: `${grouped(failed.length)} of ${counted(data.rows.length, "point")} failed`, details });
}

const intervalEnds = figures.flatMap(endsOf);
const measured = figures.filter((column) => numbersIn(column).length && !intervalEnds.includes(column));
// If nothing varies, one chart still shows which points ran.
const plotted = measured.some(varies) ? measured.filter(varies) : measured.slice(0, 1);
const axes = [...settings, ...plotted.filter((column) => COSTS.includes(columns[column]) && varies(column))];
const [charts, filters] = [html("div", { class: "cards wide" }), html("span", { class: "controls" })];

function plot() {
  const across = axes[choices.across];
  const along = across >= settings.length ? richest : across;
  const others = settingsBut(along);
  const wanted = others.map((setting) => [setting, valuesOf(setting)[choices[`only-${setting}`] - 1]]);
  const rows = data.rows.filter((row) => wanted.every(([setting, value]) => value === undefined || row[setting] === value));
  for (const setting of settings) filters.children[setting].hidden = !others.includes(setting);
  // Flat lines come last.
  const lines = groupsOf(rows, (row) => cellsKey(row, others));
  const isFlat = (column) => lines.every((line) => numbersIn(column, line).length < 2);
  const shown = plotted.filter((column) => column !== across);
  fill(charts, [false, true].flatMap((flat) => shown.filter((column) => isFlat(column) === flat))
    .map((column) => figureSection(rows, column, across)));
  drawCharts();
}

function tableSection() {
  const filled = [...columns.keys()].filter((column) => column < settings.length || data.rows.some((row) => row[column]));
  const rows = data.rows.slice(0, MOST_ROWS);
  const shortened = (cell) => (/^-?\d*\.\d{9,}(e[-+]?\d+)?$/.test(cell) ? numberText(Number(cell), 8) : cell);
  const cells = rows.map((row) => filled.map((column) => (column < settings.length ? row[column] : shortened(row[column]))));
  const failed = new Set(cells.filter((_, i) => hasFailed(rows[i])));
  return section("rows", counted(data.rows.length, "point"),
    rows.length < data.rows.length ? remark(`The table has the first ${grouped(rows.length)}.`) : [],
    table(filled.map((column) => columns[column]), cells, { classOf: (row) => (failed.has(row) ? "failed" : "") }));
}

const absence = !measured.length ? "Nothing could be measured, so there is nothing to draw."
  : measured.some(varies) ? "Figures that never change are only in the table." : "No figure changes from point to point.";
fill(filters, settings.map((setting) => chooser(`only-${setting}`, columns[setting], ["all", ...valuesOf(setting)], plot)));
fill(page,
  html("header", {},
    html("h1", {}, data.title),
    failures(),
    data.notes.map((text) => verdict({ kind: "note", text })),
    settingsList(data.fixed),
    html("div", { class: "controls" },
      chooser("across", "Plot against", axes.map((column) => columns[column]), plot, richest), filters),
    remark(absence)),
  charts,
  tableSection());
if (axes.length) plot();
