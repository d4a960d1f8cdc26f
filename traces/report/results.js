// The charts of a run's results: their bias, their values or errors, and how those grew.

function intervalSection({ title, axis, rows, caption }, index) {
  const furthest = 1.05 * most(rows.map(({ value, margin }) => Math.abs(value) + margin));
  const power = 10 ** Math.floor(Math.log10(furthest));
  const reach = Math.ceil(furthest / power) * power;
  const afterBuildTicks = (scale) => { scale.ticks = [-reach, 0, reach].map((value) => ({ value })); };
  const points = rows.map(({ name, value, margin }) => ({
    x: value, y: name, interval: [value - margin, value + margin],
    tip: `${name}: ${numberText(value, 3)} \u00b1 ${numberText(margin, 2)} ${axis}`,
  }));
  return section(`interval-${index}`, title,
    chart(title, {
      type: "line", indexAxis: "y", height: heightFor(rows.length, 60),
      datasets: [{ data: points, showLine: false, pointRadius: 4, borderColor: PALETTE[0], backgroundColor: PALETTE[0] }],
      x: linearAxis(axis, { min: -reach, max: reach, afterBuildTicks, grid: STRONG_ZERO }),
      y: namedAxis("figure", rows.map((row) => row.name)),
    }),
    remark(caption));
}

function histogramSection({ title, axis, begin, width, counts, ideal, idealName, labels, caption }, index) {
  const id = `histogram-${index}`;
  if (!counts.length) return section(id, title, html("p", {}, caption));
  const edge = (bin) => begin + bin * width;
  const digits = Math.min(3 + Math.ceil(Math.log10(Math.abs(begin) / width + counts.length)), 17);
  const nameOf = (bin) => labels[bin] ?? `${numberText(edge(bin), digits)} to ${numberText(edge(bin + 1), digits)}`;
  const isNamed = labels.length > 0;
  const pointsOf = (numbers) => numbers.map((count, bin) => ({
    ...(isNamed ? { x: count, y: labels[bin], note: grouped(counts[bin]) } : { x: edge(bin + 0.5), y: count }),
    tip: `${nameOf(bin)}: ${grouped(counts[bin])}${ideal.length ? `, ideally ${numberText(ideal[bin], 4)}` : ""}`,
  }));
  const bars = { data: pointsOf(counts), backgroundColor: PALETTE[0], barPercentage: 0.9, categoryPercentage: 1 };
  const marks = {
    type: "line", data: pointsOf(ideal).map(({ x, y }) => ({ x, y })).filter((_, bin) => ideal[bin] > 0),
    order: -1, showLine: false, borderColor: PALETTE[1], pointStyle: "line", pointRotation: isNamed ? 90 : 0, pointBorderWidth: 2.5,
    pointRadius: ({ chart: { width: pixels } }) => (isNamed ? 17 : (pixels - 70) / counts.length / 2),
  };
  const elements = linearAxis("elements",
    { beginAtZero: true, suggestedMax: most(counts) * (isNamed ? 1.5 : 1), ticks: { precision: 0 } });
  const axes = isNamed
    ? { indexAxis: "y", x: elements, y: namedAxis(axis, labels), height: heightFor(Math.max(labels.length, 3), 36) }
    : { x: linearAxis(axis, { min: begin, max: edge(counts.length), offset: false, grid: { offset: false } }), y: elements };
  return section(id, title,
    chart(title, { type: "bar", datasets: [bars, marks], ...axes }),
    ideal.length ? legend([[PALETTE[0], "simulated"], [PALETTE[1], idealName]]) : [],
    remark(caption));
}

// JSON has null for a NaN, and a line has a gap there.
function growthSection({ title, axis, valueAxis, places, lines, caption }, index) {
  const datasets = lines.flatMap(({ name, values, margins }, i) => {
    const colour = colourAt(i);
    const edge = (side) => places.map((x, j) => ({ x, y: values[j] === null ? null : values[j] + side * (margins[j] ?? 0) }));
    const tip = ({ x, y }, j) =>
      `${name} at ${grouped(x)}: ${numberText(y ?? NaN)}${margins[j] ? ` \u00b1 ${numberText(margins[j], 2)}` : ""}`;
    const line = {
      label: name, data: edge(0).map((point, j) => ({ ...point, tip: tip(point, j) })),
      borderColor: colour, backgroundColor: colour, borderWidth: 2, borderDash: i ? [6, 4] : [],
      pointRadius: places.length > 1 ? 0 : 3, pointHitRadius: 6, order: -i,
    };
    const band = { borderWidth: 0, pointRadius: 0, pointHitRadius: 0, backgroundColor: `${colour}40`, order: 1 };
    return margins.some((margin) => margin > 0)
      ? [line, { ...band, data: edge(-1) }, { ...band, data: edge(1), fill: "-1" }]
      : [line];
  });
  return section(`growth-${index}`, title,
    chart(title, {
      type: "line", datasets, x: logAxis(axis, places).axis,
      y: linearAxis(valueAxis, { beginAtZero: true, grid: STRONG_ZERO }),
    }),
    legend(lines.map(({ name }, i) => [colourAt(i), name])),
    remark(caption));
}
