// Draws the figures, makes maps searchable and tables sortable. Words only ever enter the page as text.
"use strict";

// On a phone a drag scrolls the page, and only a map keeps its buttons.
const PHONE = matchMedia("(pointer: coarse), (max-width: 600px)").matches;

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
      cell.classList.add(/^(.{0,25}|\S{0,40})$/.test(cell.textContent.trim().replace(/\s+/g, " ")) ? "short" : "long");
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

function makeSearchable(plot) {
  const { panels, inView, mark } = wordMap(Plotly, plot, choose);
  let ringed = [];
  const input = element("input", { type: "search", placeholder: "Find a word", ariaLabel: "Find a word on the map" });
  const status = element("output");
  const bar = element("div", { className: "search" });
  bar.append(input, status);
  plot.parentElement.before(bar);

  function choose(word) {
    input.value = word;
    search();
  }

  function say(text, points = []) {
    const buttons = points.map(({ word }) => element("button", { textContent: word, onclick: () => choose(word) }));
    status.replaceChildren(text, ...buttons);
  }

  function sayNearest() {
    if (ringed.length) say(`Nearest by cosine (${ringed.every(inView) ? "ringed" : "zoom out to see them all"}): `, ringed);
  }

  function search() {
    const query = input.value.trim();
    const folded = query.toLowerCase().replaceAll("_", " ");
    const find = (points) => points.find((point) => point.word === query) ?? points.find((point) => point.folded === folded);
    const found = panels.map(find).filter(Boolean);
    ringed = found[0]?.neighbours.map((row) => panels[0][row]) ?? [];
    const zooming = PHONE ? "Zoom with the buttons for more names." : "Drag to zoom in on more names, double-click to go back.";
    if (!query) say(`${panels[0].length.toLocaleString("en")} words. ${zooming}`);
    else if (found.length) say("Marked on the map.");
    else say("Not on this map. ", panels[0].filter((point) => point.folded.startsWith(folded)).slice(0, 8));
    mark(found, ringed);
    sayNearest();
  }

  input.addEventListener("input", search);
  plot.on("plotly_relayout", sayNearest);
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
    const isMap = Boolean(layout.meta?.word_map);
    // Other figures than these two kinds keep a legible width, and scroll sideways on a narrow page.
    if (isMap && !layout.xaxis2 || layout.xaxis?.visible === false) plot.classList.add("fits");
    if (PHONE) layout.dragmode = false;
    if (PHONE && isMap) layout.margin.t += 30; // room for the buttons
    const config = { responsive: true, displayModeBar: PHONE ? isMap : "hover", displaylogo: false, showSendToCloud: false, doubleClick: "reset", modeBarButtonsToRemove: ["select2d", "lasso2d"] };
    await Plotly.newPlot(plot, { data, layout, frames, config });
    if (isMap) makeSearchable(plot);
    plot.dataset.drawn = "true";
    await new Promise((resolve) => setTimeout(resolve)); // lets the reader scroll meanwhile
  }
  document.body.dataset.ready = "true";
}

document.querySelectorAll("table").forEach(makeSortable);
drawFigures();
