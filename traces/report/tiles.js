// The heat map of the tiles, and the worker lanes of the one that is chosen.

const heat = (share) => `hsl(${205 + 15 * share} 72% ${88 - 52 * share}%)`;

function heatMap({ values, unit }, chosen, onChoice) {
  const columns = Math.min(data.tiles, Math.max(32, 2 ** Math.ceil(Math.log2(data.tiles * 2) / 2)));
  const side = (FULL_WIDTH - 4) / Math.max(columns, 32);
  const box = (tile) => ({
    x: 2 + (tile % columns) * side,
    y: 2 + Math.floor(tile / columns) * side,
    width: side * 0.9,
    height: side * 0.9,
    rx: 2,
  });
  // A few tiles with little to do must not flatten the differences between the rest.
  const sorted = [...values].sort((a, b) => a - b);
  const high = sorted.at(-1);
  const nearlyLowest = sorted[Math.floor(sorted.length / 100)];
  const low = nearlyLowest < high ? nearlyLowest : sorted[0];
  const cell = (value, tile) =>
    svg("rect",
      { ...box(tile), class: "tile", fill: heat(high > low ? Math.max(value - low, 0) / (high - low) : 1), click: () => onChoice(tile) },
      tip(`tile ${tile}: ${grouped(value)} ${unit}`));
  const gradient = `background: linear-gradient(to right, ${heat(0)}, ${heat(0.5)}, ${heat(1)})`;
  return [
    canvas(FULL_WIDTH, Math.ceil(data.tiles / columns) * side + 4, `${unit} on each tile`,
      values.map(cell), svg("rect", { ...box(chosen), class: "chosen" })),
    high > low
      ? html("p", { class: "faint" }, grouped(low), low > sorted[0] ? " or less" : "", html("span", { class: "scale", style: gradient }), `${grouped(high)} ${unit}`)
      : remark(`${grouped(high)} ${unit} on ${data.tiles > 1 ? "every" : "the"} tile`),
  ];
}

function workerLanes(tile, { begin, end }) {
  const numbers = data.lanes[data.lanesOfTile[tile]];
  const entries = Object.keys(data.entries);
  const slices = [];
  for (let i = 0; i < numbers.length; i += 4) {
    const [row, entry, first, last] = numbers.slice(i, i + 4);
    const name = data.entries[entry] ?? `0x${entry.toString(16)}`;
    const colour = PALETTE[(entries.indexOf(String(entry)) + PALETTE.length) % PALETTE.length];
    slices.push({ row, name, colour, begin: first, end: last });
  }
  const rows = Array.from({ length: data.workers }, (_, worker) => `worker ${worker}`);
  return tracks(`the workers of tile ${tile}`, rows, slices, begin, end);
}

function tilesSection(recorded) {
  const measures = [
    { name: "compute cycles", unit: "cycles", values: data.tileCycles },
    { name: "memory", unit: "bytes", values: data.tileBytes },
  ];
  const windows = [recorded, ...data.phases.filter((phase) => phase.kind === "compute")];
  const state = { measure: 0, window: 0, tile: data.tileCycles.indexOf(most(data.tileCycles)) };
  const [map, facts, lanes] = [html("div"), html("span", { class: "faint" }), html("div", { id: "lanes" })];
  const number = html("input", {
    id: "tile", type: "number", min: 0, max: data.tiles - 1,
    change: () => show(number.checkValidity() && number.value ? { tile: Number(number.value) } : {}),
  });

  function show(change) {
    const { measure, window, tile } = Object.assign(state, change);
    number.value = tile;
    facts.textContent = `${counted(data.tileCycles[tile], "compute cycle")}, ${counted(data.tileBytes[tile], "byte")}`;
    map.replaceChildren(...heatMap(measures[measure], tile, (chosen) => show({ tile: chosen })));
    lanes.replaceChildren(workerLanes(tile, windows[window]));
  }

  show({});
  return section("tiles", "Tiles",
    html("div", { class: "controls" },
      chooser("measure", "Colour by", measures.map(({ name }) => name), (measure) => show({ measure })),
      html("span", { class: "faint" }, "Click a tile to see its workers.")),
    map,
    html("div", { class: "controls" },
      html("label", {}, "Tile", number),
      chooser("window", "During",
        windows.map((each, i) => (i ? `${each.name}, at ${grouped(each.begin)}` : "all steps")),
        (window) => show({ window })),
      facts),
    lanes);
}
