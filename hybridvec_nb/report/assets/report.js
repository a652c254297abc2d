// Draws the figures, makes maps searchable and tables sortable. Words only ever enter the page as text.
"use strict";

const INK = "#1c2430";
const ACCENT = "#d1551b";

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// The leading number of a cell such as "0.812 (0.79 to 0.83)", "1,200" or "45%"; NaN for a word.
function numberIn(cell) {
  const text = cell.dataset.value ?? cell.textContent.trim().replace("−", "-");
  const match = /^[-+]?(\d[\d,]*\.?\d*|\.\d+)(e[-+]?\d+)?(?![\w-])/.exec(text);
  return match ? Number(match[0].replaceAll(",", "")) : NaN;
}

function makeSortable(table) {
  const body = table.tBodies[0];
  if (!body || table.tHead?.rows.length !== 1 || table.querySelector("[rowspan], [colspan]")) return;
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, column) => {
    const cells = [...body.rows].map((row) => row.cells[column]);
    const filled = cells.filter((cell) => cell.textContent.trim());
    const numeric = 2 * filled.filter((cell) => !Number.isNaN(numberIn(cell))).length > filled.length;
    if (numeric) for (const cell of [heading, ...cells]) cell.classList.add("number");
    for (const cell of filled) {
      cell.classList.add(/^(.{0,25}|\S{0,40})$/.test(cell.textContent) ? "short" : "long");
      const verdict = /^(holds|fails):/.exec(cell.textContent);
      if (verdict) cell.classList.add(verdict[1]);
    }

    const key = numeric ? numberIn : (cell) => cell.textContent.trim() || NaN;
    const compare = numeric ? (a, b) => a - b : (a, b) => a.localeCompare(b);
    const sort = () => {
      const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
      for (const other of headings) other.removeAttribute("aria-sort");
      heading.ariaSort = descending ? "descending" : "ascending";
      const blank = cells.filter((cell) => Number.isNaN(key(cell)));
      const sorted = cells
        .filter((cell) => !Number.isNaN(key(cell)))
        .sort((a, b) => (descending ? -1 : 1) * compare(key(a), key(b)));
      body.append(...[...sorted, ...blank].map((cell) => cell.parentElement));
    };
    heading.tabIndex = 0;
    heading.addEventListener("click", sort);
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sort());
  });
}

// Undoes plots.plain.
function unescaped(text) {
  const characters = { lt: "<", gt: ">", amp: "&", "#36": "$", "#123": "{" };
  return text.replace(/&(lt|gt|amp|#36|#123);/g, (_, name) => characters[name]);
}

// Each panel's points, in the order of its rows. A point's customdata is its row, then its neighbours' rows.
function panelsOf(plot) {
  const panels = {};
  for (const trace of plot._fullData.filter((trace) => trace.customdata && trace.hovertext)) {
    trace.hovertext.forEach((text, i) => {
      const [row, ...neighbours] = trace.customdata[i];
      const word = unescaped(text);
      const place = { x: trace.x[i], y: trace.y[i], xref: trace.xaxis, yref: trace.yaxis };
      (panels[trace.xaxis] ??= [])[row] = { word, folded: word.toLowerCase(), text, place, neighbours };
    });
  }
  return Object.values(panels);
}

// Labels for the words in a zoomed panel that lie apart, frequent words first.
function labelsInView(points, [left, right], [bottom, top]) {
  const chosen = [];
  for (const { text, place } of points) {
    if (place.x < left || place.x > right || place.y < bottom || place.y > top) continue;
    const clear = ({ x, y }) => Math.abs(x - place.x) > 0.13 * (right - left) || Math.abs(y - place.y) > 0.06 * (top - bottom);
    if (chosen.every(clear)) chosen.push({ ...place, text, showarrow: false, yshift: 10, font: { size: 12 } });
  }
  return chosen;
}

function makeSearchable(plot) {
  const panels = panelsOf(plot);
  const original = plot.layout.annotations;
  const viewOf = ([{ place }]) => [place.xref, place.yref].map((ref) => plot.layout[`${ref[0]}axis${ref.slice(1)}`].range);
  const area = ([across, up]) => (across[1] - across[0]) * (up[1] - up[0]);
  const wholeAreas = panels.map((points) => area(viewOf(points)));
  let marks = [];
  const input = element("input", { type: "search", placeholder: "Find a word", ariaLabel: "Find a word on the map" });
  const status = element("output");
  const bar = element("div", { className: "search" });
  bar.append(input, status);
  plot.before(bar);

  function choose(word) {
    input.value = word;
    search();
  }

  function say(text, points = []) {
    const buttons = points.map(({ word }) => element("button", { textContent: word, onclick: () => choose(word) }));
    status.replaceChildren(text, ...buttons);
  }

  function annotate() {
    let notes = original;
    panels.forEach((points, panel) => {
      if (area(viewOf(points)) > 0.7 * wholeAreas[panel]) return;
      notes = notes.filter((note) => note.xref !== points[0].place.xref).concat(labelsInView(points.filter(({ text }) => !plot.layout.meta.never_labelled?.includes(text)), ...viewOf(points)));
    });
    Plotly.relayout(plot, { annotations: [...notes, ...marks] });
  }

  function search() {
    const query = input.value.trim();
    const folded = query.toLowerCase().replaceAll("_", " ");
    const wasMarked = marks.length > 0;
    marks = [];
    let nearest = null;
    for (const points of panels) {
      const found = points.find((point) => point.word === query) ?? points.find((point) => point.folded === folded);
      if (!found) continue;
      nearest = found.neighbours.map((row) => points[row]);
      for (const { place } of nearest) marks.push({ ...place, text: "○", showarrow: false, font: { size: 16, color: INK } });
      marks.push({
        ...found.place, text: found.text, ax: 0, ay: -38, arrowcolor: INK,
        bgcolor: ACCENT, borderpad: 4, font: { size: 13, color: "white" },
      });
    }
    if (!query) say(`${panels[0].length.toLocaleString("en")} words. Drag to zoom in on more names, double-click to go back.`);
    else if (nearest) say(nearest.length ? "Nearest by cosine (ringed): " : "Marked on the map.", nearest);
    else say("Not on this map. ", panels[0].filter((point) => point.folded.startsWith(folded)).slice(0, 8));
    if (marks.length || wasMarked) annotate();
  }

  input.addEventListener("input", search);
  plot.on("plotly_relayout", (changes) => Object.keys(changes).some((key) => key.includes("range")) && annotate());
  plot.on("plotly_click", ({ points }) => choose(unescaped(points[0].hovertext)));
  search();
}

async function drawFigures() {
  let hasWebGL; // asked only when a figure needs it, since asking is slow without a graphics card
  for (const plot of document.querySelectorAll(".plot")) {
    const { data, layout, frames } = JSON.parse(plot.firstElementChild.textContent);
    plot.replaceChildren();
    for (const trace of data.filter(({ type }) => type === "scattergl")) {
      hasWebGL ??= Boolean(element("canvas").getContext("webgl"));
      if (!hasWebGL) trace.type = "scatter";
    }
    delete layout.width;
    const config = { responsive: true, displaylogo: false, showSendToCloud: false, doubleClick: "reset", modeBarButtonsToRemove: ["select2d", "lasso2d"] };
    await Plotly.newPlot(plot, { data, layout, frames, config });
    if (layout.meta?.word_map) makeSearchable(plot);
    plot.dataset.drawn = "true";
    await new Promise((resolve) => setTimeout(resolve)); // lets the reader scroll meanwhile
  }
  document.body.dataset.ready = "true";
}

document.querySelectorAll("table").forEach(makeSortable);
drawFigures();
