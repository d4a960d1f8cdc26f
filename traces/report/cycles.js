// Where a run's cycles went: by step, by cause, in the matrix unit and by source line.

const KINDS = { compute: PALETTE[0], exchange: PALETTE[1], sync: GREY };
const CAUSES = [
  ["issue", PALETTE[5], "A worker issued one instruction."],
  ["dual_issue", PALETTE[0], "A worker issued a bundle of two."],
  ["multi_slot_wait", PALETTE[4], "A worker's last instruction was still at work."],
  ["generator_wait", PALETTE[6], "A worker's draw was waiting for the generator."],
  ["branch_penalty", PALETTE[3], "A worker had branched to a misaligned bundle."],
  ["supervisor", PALETTE[2], "The supervisor issued, or waited for its own pipeline."],
  ["idle_worker", PALETTE[7], "The turn was that of a worker with nothing to run."],
  ["barrier", PALETTE[8], "The tile was done, or had no work, while others computed."],
  ["exchange", KINDS.exchange, "The chip was moving data between tiles."],
  ["sync", KINDS.sync, "The tiles were meeting before a step."],
].map(([key, colour, meaning]) =>
  ({ key, colour, meaning, name: key.replace("multi_", "multi-").replaceAll("_", " ") }));

const recorded = { begin: data.phases[0]?.begin ?? 0, end: data.phases.at(-1)?.end ?? 0 };
const tileCycles = data.cycles * data.tiles;
const wholeRun = {
  cycles: data.cycles,
  busy: sum(data.steps.map((step) => step.busy)),
  causes: Object.fromEntries(CAUSES.map(({ key }) => [key, sum(data.steps.map((step) => step.causes[key]))])),
};
// The tile-cycles that the matrix work would take with every unit in use.
const matrixCycles = data.matrix.unitIssues / data.matrix.units;
const onChip = (title) => (data.chip ? `${title}, on ${data.chip}` : title);

// Each part is a colour, a number and a name.
const stackedBar = (parts, whole) =>
  html("div", { class: "bar" }, parts.filter(([, size]) => size > 0).map(([colour, size, name]) =>
    html("span", { style: `width: ${(100 * size) / whole}%; background: ${colour}`, title: `${name}: ${percent(size, whole)}` })));

// Each part has a `name`, `colour`, `meaning` and `size`.
function sharesTable(heading, parts) {
  const whole = sum(parts.map((part) => part.size));
  const rows = parts.map(({ name, colour, meaning, size }) => [
    keyed(colour, name, html("small", { class: "faint" }, meaning)),
    grouped(Math.round(size)), percent(size, whole), stackedBar([[colour, size, name]], whole),
  ]);
  return table([heading, "tile-cycles", "share", ""], rows,
    { minor: [""], total: ["total", grouped(Math.round(whole)), percent(whole, whole), ""] });
}

function stepsSection() {
  const kinds = Object.keys(KINDS);
  const slices = data.phases.map((phase) => ({ ...phase, row: kinds.indexOf(phase.kind), colour: KINDS[phase.kind] }));
  const shown = recorded.end - recorded.begin;
  const figures = ({ kind, cycles, busy, causes }) => [
    grouped(cycles), percent(cycles, data.cycles), kind === "sync" ? "" : percent(busy, cycles * data.tiles),
    stackedBar(CAUSES.map(({ key, colour, name }) => [colour, causes[key], name]), cycles * data.tiles),
  ];
  const rows = data.steps.map((step) =>
    [keyed(KINDS[step.kind], step.name), step.kind, grouped(step.count), ...figures(step)]);
  return section("steps", onChip("Steps"),
    timeline("The steps, by cycle", "kind", kinds, slices, recorded.begin, recorded.end),
    shown < data.cycles ? remark(`The timelines show the first ${counted(shown, "cycle")}. All totals are for the whole run.`) : [],
    table(["step", "kind", "count", "cycles", "share", "utilisation", "causes"], rows,
      { minor: ["kind", "count", "utilisation", "causes"], total: ["total", "", "", ...figures(wholeRun)] }),
    html("div", { class: "minor" },
      legend(CAUSES.filter(({ key }) => wholeRun.causes[key] > 0).map(({ colour, name }) => [colour, name]))));
}

function causesSection() {
  const body = html("div");
  const show = () => {
    const { causes } = [wholeRun, ...data.steps][choices.step];
    fill(body, sharesTable("cause", CAUSES.map((cause) => ({ ...cause, size: causes[cause.key] }))));
  };
  const steps = chooser("step", "In", ["all steps", ...data.steps.map(({ name, kind }) => `${name} (${kind})`)], show);
  show();
  return section("causes", onChip("Where the tile-cycles went"),
    html("div", { class: "controls" }, steps, html("span", { class: "faint" }, "Every cycle of every tile has one cause.")),
    body);
}

function matrixSection() {
  const { issues, macs, units } = data.matrix;
  const { issue, dual_issue: dual, barrier, exchange, sync } = wholeRun.causes;
  const computing = tileCycles - exchange - sync;
  const parts = [
    ["at work", PALETTE[2], matrixCycles, "This is the share of peak."],
    ["units left out", PALETTE[6], issues - matrixCycles, `A matrix instruction used fewer than all ${units} units.`],
    ["other instructions", PALETTE[0], issue + dual - issues, "A worker issued something else, such as a copy or a loop's setup."],
    ["waits within a tile", PALETTE[4], computing - barrier - issue - dual, "A worker was stalled or idle, or the supervisor had the turn."],
  ].map(([name, colour, size, meaning]) => ({ name, colour, size, meaning }))
    .concat(CAUSES.slice(-3).map((cause) => ({ ...cause, size: wholeRun.causes[cause.key] })));
  const teraflops = (2 * macs * data.megahertz) / data.cycles / 1e6;
  return section("matrix", onChip("The matrix unit"),
    html("p", {}, `It reached ${percent(matrixCycles, tileCycles)} of its peak over the whole run, and `,
      `${percent(matrixCycles, computing)} over the compute steps. At its peak, every tile uses all ${units} units `,
      `in every cycle. Padding included, it made ${counted(macs, "multiply-add")}, or ${numberText(teraflops, 3)} TFLOP/s.`),
    stackedBar(parts.map(({ colour, size, name }) => [colour, size, name]), tileCycles),
    sharesTable("use of the peak", parts));
}

function sourceSection() {
  const total = sum(data.source.map((file) => file.cycles));
  const hottest = most(data.source.flatMap((file) => file.lines.map((line) => line[3])));
  const classes = ["number minor", "number", "number minor", "number faint", ""];
  const cells = (tag, texts) => texts.map((text, i) => html(tag, { class: classes[i] }, text));
  const row = ([number, text, issues, cycles], i, lines) =>
    html("tr", {
      class: i && lines[i - 1][0] + 1 !== number ? "gap" : "",
      style: `background: rgb(224 138 30 / ${(0.4 * cycles) / hottest})`,
    },
    cells("td", [...(issues ? [grouped(cycles), percent(cycles, total), grouped(issues)] : ["", "", ""]), number, text]));
  const listing = (file, i) =>
    html("details", i ? {} : { open: "" },
      html("summary", {}, `${file.name}: ${percent(file.cycles, total)}`),
      html("div", { class: "scroll" }, html("table", { class: "source" },
        html("tr", {}, cells("th", ["tile-cycles", "share", "issues", "line", ""])), file.lines.map(row))));
  const absence = data.cycles ? "Profile the run to see cycles by source line." : "No code ran.";
  return section("source", onChip("Source"), data.source.length ? data.source.map(listing) : remark(absence));
}
