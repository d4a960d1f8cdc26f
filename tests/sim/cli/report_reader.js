// Reads a report as a person would: by its text, and by where its marks lie against the axes that
// are drawn. The tests load it before the page's own scripts.

window.see = (() => {
  const errors = [];
  addEventListener("error", (event) => errors.push(event.message));

  // Each canvas keeps the text that is on it now.
  const pen = CanvasRenderingContext2D.prototype;
  const { fillText, clearRect } = pen;
  pen.clearRect = function (...area) {
    this.canvas.written = [];
    clearRect.apply(this, area);
  };
  pen.fillText = function (text, x, y) {
    const { actualBoundingBoxLeft: before, actualBoundingBoxRight: after } = this.measureText(text);
    const [start, end] = [x - before, x + after].map((at) => this.getTransform().transformPoint({ x: at, y }));
    this.canvas.written.push({ text: `${text}`, left: start.x, right: end.x, y: start.y,
      colour: this.fillStyle, size: parseFloat(this.font.match(/[\d.]+px/)) });
    fillText.call(this, text, x, y);
  };

  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.innerText);
  const card = (title) => all("section").find((section) => section.firstChild.innerText === title);
  const chartIn = (where) => Chart.getChart((card(where) ?? all(where)[0]).querySelector("canvas"));
  const number = (text) => (/^0x/.test(text) ? Number(text) : parseFloat(text.replaceAll(",", "")));

  // The name at a pixel, or the number between those of the nearest ticks.
  function valueAt(axis, pixel) {
    const ticks = axis.ticks.map(({ label }, i) => ({ text: [label].flat().join(""), at: axis.getPixelForTick(i) }))
      .sort((a, b) => Math.abs(a.at - pixel) - Math.abs(b.at - pixel));
    const [near, next] = ticks;
    if (axis.type === "category") return near.text;
    if (Math.abs(near.at - pixel) < 1e-6) return number(near.text);
    const [a, b, share] = [number(near.text), number(next.text), (pixel - near.at) / (next.at - near.at)];
    const value = axis.type === "logarithmic" ? a * (b / a) ** share : a + (b - a) * share;
    return Number(value.toFixed(9));
  }

  // For each series, its [x, y] points, with null for a gap.
  function series(where) {
    const chart = chartIn(where);
    const { x, y } = chart.scales;
    return chart.data.datasets.map((_, i) => chart.getDatasetMeta(i).data
      .map((mark) => (mark.skip ? null : [valueAt(x, mark.x), valueAt(y, mark.y)])));
  }

  function chartFaults(canvas) {
    const chart = Chart.getChart(canvas);
    const { left, right, top, bottom } = chart.chartArea;
    const scale = canvas.clientWidth / canvas.width;
    const faults = [];
    for (const { text, size, ...box } of canvas.written) {
      if (size * scale < 11) faults.push(`'${text}' is too small`);
      if (Math.min(box.left, box.right) < -1 || Math.max(box.left, box.right) > canvas.width + 1) faults.push(`'${text}' is cut off`);
      if (/NaN|undefined|Infinity/.test(text)) faults.push(`it says '${text}'`);
    }
    const { color } = getComputedStyle(all("footer")[0]);
    const faint = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { fillStyle: color }).fillStyle;
    if (canvas.written.some((text) => text.y > bottom && text.colour !== faint)) faults.push("its text is of another scheme");
    const below = canvas.written.filter(({ y }) => y > bottom);
    if (below.some((a, i) => i > 0 && a.y === below[i - 1].y && a.left < below[i - 1].right)) faults.push("its ticks overlap");
    for (const axis of [chart.scales.x, chart.scales.y]) {
      const labels = axis.ticks.map(({ label }) => `${label}`);
      if (!canvas.written.some(({ text }) => text && text === axis.options.title.text)) faults.push("an axis has no title");
      if (new Set(labels).size < Math.max(labels.length, axis.type === "category" ? 1 : 2)) faults.push(`its ticks are ${labels}`);
    }
    const marks = chart.getSortedVisibleDatasetMetas().flatMap((meta) => meta.data).filter((mark) => !mark.skip);
    if (!marks.every(({ x, y }) => x > left - 2 && x < right + 2 && y > top - 2 && y < bottom + 2)) faults.push("a mark is off the chart");
    if (!canvas.getContext("2d").getImageData(left, top, right - left, bottom - top).data.some(Boolean)) faults.push("it is blank");
    if (right - left < 150) faults.push("it is squeezed");
    return faults.map((fault) => `${canvas.ariaLabel}: ${fault}`);
  }

  return {
    all, texts, card, chartIn, series, number,
    text: (title) => card(title).innerText,
    written: (where) => chartIn(where).canvas.written.map(({ text }) => text),
    // The cells that are on the screen, and not beyond its edge.
    rows: (where) => [...(card(where) ?? all(where)[0]).querySelectorAll("tr")].slice(1).map((row) =>
      [...row.cells].filter((cell) => cell.offsetParent && cell.getBoundingClientRect().right <= innerWidth)
        .map((cell) => cell.innerText.split("\n")[0])),
    choose(id, text) {
      const control = document.getElementById(id);
      control.value = text;
      control.dispatchEvent(new Event("change"));
    },
    // What no page may have.
    faults: () => [
      ...errors,
      ...all("canvas").flatMap(chartFaults),
      ...(document.documentElement.scrollWidth > innerWidth ? ["the page is too wide"] : []),
      ...(document.body.innerText.match(/undefined|Infinity|NaN%|\[object/g) ?? []),
      ...all("[src], [href]").map((element) => element.outerHTML),
    ],
  };
})();
