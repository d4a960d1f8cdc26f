// Building blocks. Strings only ever become text nodes or attribute values, never markup.

const data = JSON.parse(document.getElementById("data").textContent);
const page = document.querySelector("main");
document.title = `${data.title} - tilesim`;

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(2)) element.append(child);
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  furnish(document.createElement(tag), attributes, children);

const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const grouped = (number) => number.toLocaleString("en-GB");
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
const least = (numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity);
const most = (numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity);

const section = (id, title, ...children) =>
  html("section", { id }, html("h2", {}, title), ...children);

const remark = (text) => html("p", { class: "faint" }, text);
const swatch = (colour) => html("span", { class: "swatch", style: `background: ${colour}` });

const legend = (entries) =>
  html("div", { class: "legend" },
    entries.map(([colour, text]) => html("span", {}, swatch(colour), text)));

// Calls `onChoice` with the index of the option.
const chooser = (id, label, options, onChoice, first = 0) =>
  html("label", {}, label,
    html("select", { id, change: (event) => onChoice(event.target.selectedIndex) },
      options.map((text, i) => html("option", i === first ? { selected: "" } : {}, text))));

// A column in which every cell is a number, or empty, lines up on the right.
function table(columns, rows) {
  const isNumber = (cell = "") => /^(-?[\d,.]+(e[-+]?\d+)?%?)?$/.test(cell);
  const styles = (rows[0] ?? columns).map((_, i) =>
    columns.length && rows.every((row) => isNumber(row[i])) ? { class: "number" } : {});
  const line = (tag, cells) => html("tr", {}, cells.map((cell, i) => html(tag, styles[i], cell)));
  return html("div", { class: "scroll" },
    html("table", {}, line("th", columns), rows.map((row) => line("td", row))));
}
