// The page about one run.

const KINDS = ["compute", "exchange", "sync"];
const colourOf = (kind) => `var(--${kind})`;
const recorded = { begin: data.phases[0]?.begin ?? 0, end: data.phases.at(-1)?.end ?? 0 };

function headline() {
  const microseconds = data.cycles / data.megahertz;
  const time = microseconds < 1000
    ? `${microseconds.toPrecision(3)} \u00b5s`
    : `${grouped(Number((microseconds / 1000).toPrecision(3)))} ms`;
  const figures = [
    [grouped(data.cycles), "cycles"],
    [time, "simulated time"],
    [percent(sum(data.steps.map((step) => step.busy)), data.cycles * data.tiles), "utilisation"],
    [percent(most(data.tileBytes), data.memoryBytes), "of the fullest tile's memory"],
  ];
  return html("header", {},
    html("h1", {}, data.title),
    remark(`${counted(data.tiles, "tile")} of ${counted(data.workers, "worker")} at ${grouped(data.megahertz)} MHz`),
    html("div", { class: "figures" }, figures.map(([value, name]) =>
      html("div", { class: "figure" }, html("b", {}, value), html("span", { class: "faint" }, name)))));
}

function stepsSection() {
  const slices = data.phases.map((phase) =>
    ({ ...phase, row: KINDS.indexOf(phase.kind), colour: colourOf(phase.kind) }));
  const shown = recorded.end - recorded.begin;
  const rows = data.steps.map(({ name, kind, count, cycles, busy }) => [
    name, html("span", {}, swatch(colourOf(kind)), kind), grouped(count), grouped(cycles),
    percent(cycles, data.cycles), kind === "sync" ? "" : percent(busy, cycles * data.tiles),
  ]);
  return section("steps", "Steps",
    tracks("the steps, by cycle", KINDS, slices, recorded.begin, recorded.end),
    shown < data.cycles ? remark(`The timelines show the first ${counted(shown, "cycle")}. All totals are for the whole run.`) : [],
    table(["step", "kind", "count", "cycles", "share", "utilisation"], rows));
}

function causesSection() {
  const total = data.cycles * data.tiles;
  const bar = (cycles) => html("div", {
    style: `width: ${total ? (140 * cycles) / total : 0}px; height: 11px; margin-top: 5px; background: var(--compute)`,
  });
  return section("causes", "Where the tile-cycles went",
    table(["cause", "tile-cycles", "share", ""], data.causes.map(([name, cycles]) =>
      [name.replace("multi_", "multi-").replaceAll("_", " "), grouped(cycles), percent(cycles, total), bar(cycles)])));
}

function histogramSection({ title, axis, begin, width, counts, ideal, caption }) {
  const edge = (bin) => begin + bin * width;
  const draw = (x, y) => [
    ...counts.map((count, bin) =>
      svg("rect", {
        class: "bin", fill: PALETTE[0], x: x(edge(bin)), y: y(count),
        width: (x(edge(bin + 1)) - x(edge(bin))) * 0.92, height: y(0) - y(count),
      }, tip(`${tickText(edge(bin))} to ${tickText(edge(bin + 1))}: ${grouped(count)}`))),
    polyline(ideal.flatMap((count, bin) => [[x(edge(bin)), y(count)], [x(edge(bin + 1)), y(count)]]), PALETTE[1]),
  ];
  return section("histogram", title,
    plot(title, linearScale(begin, edge(counts.length)),
      linearScale(0, most([1, ...counts, ...ideal]) * 1.05, 1), axis, draw),
    ideal.length ? legend([[PALETTE[0], "simulated"], [PALETTE[1], "ideal"]]) : [],
    remark(caption));
}

function chartSection({ title, axis, places, lines, caption }, index) {
  // Each is a place, a value and a margin. JSON has null for a NaN.
  const pointsOf = ({ values, margins }) =>
    places.map((place, i) => [place, values[i], margins[i] ?? 0]).filter(([, value]) => value !== null);
  const ends = lines.flatMap(pointsOf).flatMap(([, value, margin]) => [value - margin, value + margin]);
  const [low, high] = [least([0, ...ends]), most([0, ...ends])];
  const draw = (x, y) => lines.map((line, i) => {
    const points = pointsOf(line);
    const edge = (side) => points.map(([place, value, margin]) => [x(place), y(value + side * margin)]);
    return [
      svg("polygon", { class: "band", fill: PALETTE[i], points: [...edge(1), ...edge(-1).reverse()].join(" ") }),
      polyline(edge(0), PALETTE[i]),
      ...points.map(([place, value]) => svg("circle", { cx: x(place), cy: y(value), r: 2, fill: PALETTE[i] },
        tip(`${line.name}: ${tickText(value)} at ${grouped(place)}`))),
    ];
  });
  const room = (high - low) * 0.05;
  return section(`chart-${index}`, title,
    plot(title, logScale(places[0], Math.max(places.at(-1), 10)), linearScale(low - room, high + room), axis, draw),
    legend(lines.map(({ name }, i) => [PALETTE[i], name])),
    remark(caption));
}

function sourceSection() {
  const total = sum(data.source.map((file) => file.cycles));
  const hottest = most(data.source.flatMap((file) => file.lines.map((line) => line[3])));
  const row = ([number, text, issues, cycles], i, lines) =>
    html("tr", {
      class: i && lines[i - 1][0] + 1 !== number ? "gap" : "",
      style: `background: rgb(224 138 30 / ${(0.4 * cycles) / hottest})`,
    },
    (issues ? [grouped(cycles), percent(cycles, total), grouped(issues)] : ["", "", ""])
      .map((cell) => html("td", { class: "number" }, cell)),
    html("td", { class: "number faint" }, number), html("td", {}, text));
  const listing = (file, i) =>
    html("details", i ? {} : { open: "" },
      html("summary", {}, `${file.name}: ${percent(file.cycles, total)}`),
      html("div", { class: "scroll" }, html("table", { class: "source" },
        html("tr", {}, ["tile-cycles", "share", "issues", "line", ""].map((name) => html("th", { class: "number" }, name))),
        file.lines.map(row))));
  return section("source", "Source",
    data.source.length ? data.source.map(listing) : remark("Profile the run to see cycles by source line."));
}

function targetSection() {
  const mark = (basis) => html("span", { class: `mark ${basis.split(" ")[0]}` }, basis);
  return section("target", "The machine",
    remark("The figures above rest on these. What is assumed has no published source."),
    table(["key", "value", "meaning", "basis"],
      data.target.map(([key, value, meaning, basis]) => [key, value, meaning, mark(basis)])));
}

page.append(
  headline(),
  html("div", { class: "pair" }, data.charts.map(chartSection)),
  stepsSection(),
  html("div", { class: "pair" }, causesSection(), data.histogram ? histogramSection(data.histogram) : []),
  tilesSection(recorded),
  sourceSection(),
  ...data.tables.map(({ title, columns, rows }, i) => section(`table-${i}`, title, table(columns, rows))),
  targetSection());
