// The heat map of the tiles, and the workers and the memory of the one that is chosen.

// The colour fades into the card, so the busiest tiles stand out most in either scheme.
const heat = (share) => `rgb(var(--heat) / ${(0.18 + 0.82 * share).toFixed(3)})`;

function heatMap({ values, unit }, onChoice) {
  // Idle tiles, and a few with little to do, must not flatten the differences between the rest.
  const sorted = [...values].sort((a, b) => a - b);
  const high = sorted.at(-1);
  const used = sorted.filter((value) => value > 0);
  const nearlyLowest = used[Math.floor(used.length / 100)];
  const low = nearlyLowest < high ? nearlyLowest : sorted[0];
  const shareOf = (value) => (high > low ? Math.max(value - low, 0) / (high - low) : 1);
  const cell = (value, tile) => html("div", {
    class: value ? "tile" : "tile idle", style: `background: ${value ? heat(shareOf(value)) : "none"}`,
    title: `tile ${tile}: ${grouped(value)} ${unit}`, click: () => onChoice(tile),
  });
  const columns = Math.max(32, 2 ** Math.ceil(Math.log2(data.tiles * 2) / 2));
  const gradient = `background: linear-gradient(to right, ${heat(0)}, ${heat(1)})`;
  return [
    html("div", { class: "map", style: `--columns: ${columns}` }, values.map(cell)),
    high > low
      ? remark(grouped(low), low > sorted[0] ? " or less" : "", html("span", { class: "scale", style: gradient }), `${grouped(high)} ${unit}.`,
        used.length < values.length ? " An empty square has none." : "")
      : remark(`${grouped(high)} ${unit} on ${data.tiles > 1 ? "every" : "the"} tile.`),
  ];
}

const hex = (address) => `0x${address.toString(16)}`;

// A supervisor vertex starts its workers at labels of its own, which lie after its entry.
const symbols = Object.keys(data.entries).map(Number);
const vertexAt = (address) => data.entries[most(symbols.filter((symbol) => symbol <= address))] ?? hex(address);
const entries = distinct(data.lanes.lists.flatMap((list) => list.filter((_, i) => i % 4 === 1)));
const vertexOf = new Map(entries.map((entry) => [entry, vertexAt(entry)]));
// A vertex has the same colour on every tile.
const vertices = distinct(vertexOf.values());

function workerLanes(tile, { begin, end }) {
  const slices = recordsIn(data.lanes.lists[data.lanes.ofTile[tile]], 4)
    .map(([row, entry, first, last]) => ({
      row, begin: first, end: last, name: vertexOf.get(entry), colour: colourAt(vertices.indexOf(vertexOf.get(entry))),
    }))
    .filter((slice) => slice.begin >= begin && slice.end <= end);
  if (!slices.length) return remark("No worker ran on this tile in those cycles.");
  const rows = Array.from({ length: data.workers }, (_, worker) => `${worker}`);
  return [
    timeline(`The workers of tile ${tile}`, "worker", rows, slices, begin, end),
    legend(groupsOf(slices, (slice) => slice.colour).map(([{ colour, name }]) => [colour, name])),
    remark(`In these cycles, its last worker ends at ${grouped(most(slices.map((slice) => slice.end)))}.`),
  ];
}

function memoryMap(tile) {
  const { base, interleavedBase, elementBytes, words, lists, ofTile } = data.memory;
  if (ofTile[tile] === null) return remark("The program is large, so the page has the maps of only the first tiles, the slowest and the fullest.");
  const kinds = distinct(lists.flatMap((list) => list.filter((_, i) => i % 4 === 0)));
  const regions = recordsIn(lists[ofTile[tile]], 4).map(([kind, name, begin, bytes]) => ({
    row: kinds.indexOf(kind), colour: colourAt(kinds.indexOf(kind)), label: words[name], begin, end: begin + bytes,
    tip: `${words[name]}\n${counted(bytes, "byte")} from ${hex(begin)}`,
  }));
  const end = base + data.memoryBytes;
  // Each tick is at the start of a memory element.
  const step = elementBytes * 2 ** Math.max(Math.ceil(Math.log2(data.memoryBytes / elementBytes / 12)), 0);
  const afterBuildTicks = (scale) => {
    scale.ticks = [];
    for (let value = Math.ceil(base / step) * step; value <= end; value += step) scale.ticks.push({ value });
  };
  const rows = regions.map(({ row, colour, label, begin, end: after }) =>
    [keyed(colour, label), words[kinds[row]], hex(begin), grouped(after - begin)]);
  const isShared = regions.some((region, i) => i > 0 && region.begin < regions[i - 1].end);
  return [
    tracks(`The memory of tile ${tile}`, "use", kinds.map((kind) => words[kind]), regions,
      linearAxis("address", { min: base, max: end, afterBuildTicks, ticks: { callback: hex } })),
    remark(`It needs ${grouped(data.tileBytes[tile])} of its ${counted(data.memoryBytes, "byte")}, not counting gaps. `,
      end > interleavedBase ? `Memory is interleaved from ${hex(interleavedBase)} up. ` : "",
      isShared ? "Regions that overlap are in use at different times." : ""),
    table(["region", "use", "address", "bytes"], rows, { minor: ["use"] }),
  ];
}

function tilesSection() {
  const measures = [
    { name: "compute cycles", unit: "cycles", values: data.tileCycles },
    { name: "memory", unit: "bytes", values: data.tileBytes },
  ];
  const windows = [recorded, ...data.phases.filter((phase) => phase.kind === "compute")];
  const slowest = data.tileCycles.indexOf(most(data.tileCycles));
  if (!(choices.tile < data.tiles)) choices.tile = slowest;
  const [map, facts] = [html("div"), html("p", { id: "facts" })];
  const [lanes, memory] = [html("div", { id: "lanes" }), html("div", { id: "memory" })];
  const number = html("input", {
    id: "tile", type: "number", min: 0, max: data.tiles - 1, autocomplete: "off",
    change: () => choose(number.checkValidity() && number.value ? Number(number.value) : choices.tile),
  });

  function choose(tile) {
    remember({ tile });
    showTile();
    drawCharts();
  }

  function showMap() {
    fill(map, heatMap(measures[choices.measure], choose));
    showTile();
  }

  function showTile() {
    const { tile } = choices;
    number.value = tile;
    map.querySelector(".chosen")?.classList.remove("chosen");
    map.querySelectorAll(".tile")[tile].classList.add("chosen");
    const behind = data.tileCycles[slowest] - data.tileCycles[tile];
    const rank = data.tiles === 1 ? ""
      : tile === slowest ? " It is the slowest tile, and so is shown first."
        : behind ? ` That is ${grouped(behind)} fewer than the slowest, tile ${slowest}.` : " No tile is slower.";
    facts.textContent = `Tile ${tile} computed for ${counted(data.tileCycles[tile], "cycle")}.${rank}`;
    fill(lanes, workerLanes(tile, windows[choices.window]));
    if (data.memory) fill(memory, html("h3", {}, `The memory of tile ${tile}`), memoryMap(tile));
  }

  const measure = chooser("measure", "Colour by", measures.map(({ name }) => name), () => {
    showMap();
    drawCharts();
  });
  const during = chooser("window", "During",
    windows.map((each, i) => (i ? `${each.name}, at ${grouped(each.begin)}` : "all steps")), () => choose(choices.tile));
  showMap();
  return section("tiles", onChip("Tiles"),
    html("div", { class: "controls" }, measure,
      html("span", { class: "faint" }, "Click a tile to see its workers and its memory.")),
    map,
    html("div", { class: "controls" }, html("label", {}, "Tile", number), during),
    facts, lanes, memory);
}
