// The page about one run: the verdicts, the results, and then the cost.

function headline() {
  const microseconds = data.cycles / data.megahertz;
  const time = microseconds < 1000 ? `${numberText(microseconds, 3)} \u00b5s` : `${numberText(microseconds / 1000, 3)} ms`;
  const figures = [
    [grouped(data.cycles), onChip("cycles")],
    [time, "simulated time"],
    [percent(wholeRun.busy, tileCycles), "utilisation"],
    ...(data.matrix.issues ? [[percent(matrixCycles, tileCycles), "of the matrix unit's peak"]] : []),
    [percent(most(data.tileBytes), data.memoryBytes), "of the fullest tile's memory"],
  ];
  return html("header", {},
    html("h1", {}, data.title),
    remark(`${counted(data.tiles, "tile")} of ${counted(data.workers, "worker")} at ${grouped(data.megahertz)} MHz`),
    data.verdicts.map(verdict),
    settingsList(data.settings),
    html("div", { class: "figures" }, figures.map(([value, name]) =>
      html("div", { class: "figure" }, html("b", {}, value), html("span", { class: "faint" }, name)))));
}

const tableSections = (id, tables) =>
  tables.map(({ title, columns, rows }, i) => section(`${id}-${i}`, title, table(columns, rows, { minor: [""] })));

function targetSection() {
  const mark = (basis) => html("span", { class: `mark ${basis.split(" ")[0]}` }, basis);
  const rows = data.target.map(([key, value, meaning, basis]) =>
    [key ? html("div", {}, `${key} = ${value}`, html("small", { class: "faint" }, meaning)) : meaning, mark(basis)]);
  return section("target", "The machine",
    remark("The figures above rest on these. What is assumed has no published source."),
    table(["parameter or behaviour", "basis"], rows));
}

fill(page,
  headline(),
  html("div", { class: "cards" },
    data.intervals.map(intervalSection), data.charts.map(growthSection), data.histograms.map(histogramSection)),
  tableSections("result", data.results),
  stepsSection(),
  causesSection(),
  data.matrix.issues ? matrixSection() : [],
  tilesSection(),
  sourceSection(),
  tableSections("table", data.tables),
  targetSection());
drawCharts();
