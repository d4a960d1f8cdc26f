// Building blocks. Strings only ever become text nodes, attribute values or text on a canvas.

const data = JSON.parse(document.getElementById("data").textContent);
const page = document.querySelector("main");
document.title = `${data.title} - tilesim`;

function html(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) element.append(child);
  return element;
}

const fill = (element, ...children) => element.replaceChildren(...children.flat(2));

const grouped = (number) => number.toLocaleString("en-GB");
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);
const distinct = (items) => [...new Set(items)];

// The lists of items that have equal keys, in the order of their first items.
function groupsOf(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups.values()];
}

// A list from C++, in which each record is a few numbers in turn.
const recordsIn = (numbers, length) =>
  Array.from({ length: numbers.length / length }, (_, i) => numbers.slice(i * length, (i + 1) * length));

const section = (id, title, ...children) =>
  html("section", { id }, html("h2", {}, title), ...children);

const remark = (...text) => html("p", { class: "faint" }, ...text);
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });

const keyed = (colour, ...text) => html("div", { class: "keyed" }, swatch(colour), html("div", {}, ...text));

const legend = (entries) =>
  html("div", { class: "legend" },
    entries.map(([colour, text]) => html("span", {}, swatch(colour), text)));

const verdict = ({ kind, text, details = [] }) =>
  html("div", { class: `verdict ${kind}` },
    kind === "note" ? html("p", {}, html("b", {}, "Note: "), text) : html("h2", {}, text),
    html("div", { class: "scroll" }, details.map((detail) => html("p", {}, detail))));

const settingsList = (settings) =>
  html("dl", { id: "settings" },
    settings.map(({ name, value }) => html("div", {}, html("dt", {}, name), " ", html("dd", {}, value))));

// What the reader has chosen. The browser's history keeps it, for when they come back. Controls are
// set from it, and have autocomplete off so that the browser does not set them too.
const choices = { ...history.state };

function remember(change) {
  Object.assign(choices, change);
  try {
    history.replaceState(choices, "");
  } catch {
    // Some frames have no history, and some browsers limit how often it may change.
  }
}

// The index of the option goes to `choices[id]`. The file may have changed since it was chosen.
function chooser(id, label, options, onChoice, first = 0) {
  if (!(choices[id] < options.length)) choices[id] = first;
  const change = (event) => {
    remember({ [id]: event.target.selectedIndex });
    onChoice();
  };
  return html("label", {}, label,
    html("select", { id, autocomplete: "off", change },
      options.map((text, i) => html("option", i === choices[id] ? { selected: "" } : {}, text))));
}

// A column in which every cell is a number, or empty, lines up on the right. A narrow screen leaves
// out the columns that are named as `minor`.
function table(columns, rows, { minor = [], total, classOf = () => "" } = {}) {
  const isNumber = (cell = "") => /^([-+]?[\d,.]+(e[-+]?\d+)?(%| \u00b1 [\d.]+)?|0x[\da-fA-F]+|-?inf|-?nan)?$/.test(cell);
  const classes = columns.map((name, i) =>
    `${rows.every((row) => isNumber(row[i])) ? "number" : ""} ${minor.includes(name) ? "minor" : ""}`);
  const line = (tag, cells, rowClass = "") =>
    html("tr", { class: rowClass }, cells.map((cell, i) => html(tag, { class: classes[i] ?? "" }, cell)));
  return html("div", { class: "scroll" },
    html("table", {}, line("th", columns), rows.map((row) => line("td", row, classOf(row))),
      total ? line("td", total, "total") : []));
}
