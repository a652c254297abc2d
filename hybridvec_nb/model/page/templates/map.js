// A searchable map in plain SVG, since plotly.js would add 5 MB. Words only ever enter the page as text.
"use strict";

const { words, nearest, points, glossary, unlabelled } = JSON.parse(document.querySelector("#map-data").textContent);
const [svg, input, said] = ["svg", "input", "output"].map((tag) => document.querySelector(`#map ${tag}`));
const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/[\s_-]+/g, " ").trim();
const folded = words.map(fold);
const WHOLE = { x: 0.5, y: 0.5, zoom: 1 };
let view = WHOLE;
let marked = []; // the word that was found, then its neighbours

function shape(tag, attributes, text = "") {
  const node = document.createElementNS(svg.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

const unit = () => [svg.clientWidth, svg.clientHeight].map((length) => 0.9 * length * view.zoom);

function draw() {
  const [width, height, [across, up]] = [svg.clientWidth, svg.clientHeight, unit()];
  const [dots, labels, taken] = [[], [], []];
  for (const row of new Set([...marked.filter((row) => points[row]), ...points.keys()])) {
    const x = width / 2 + (points[row][0] - view.x) * across;
    const y = height / 2 + (points[row][1] - view.y) * up;
    if (x < 0 || x > width || y < 0 || y > height) continue;
    const role = row === marked[0] ? "found" : marked.includes(row) ? "near" : "";
    const dot = shape("circle", { cx: x, cy: y, r: role ? 6 : 3.5, class: `${role} ${glossary.includes(row) ? "defined" : ""}`, "data-row": row });
    dot.append(shape("title", {}, words[row]));
    dots.unshift(dot);

    const half = 3.6 * words[row].length + (role ? 2 : 10);
    const middle = Math.min(Math.max(x, half), width - half);
    const isClear = (top) => top > 12 && top < height && taken.every((box) => Math.abs(box.middle - middle) > box.half + half || Math.abs(box.top - top) > (role ? 13 : 22));
    const top = (role ? [y - 9, y + 18] : [y - 7]).find(isClear);
    if (top === undefined || (unlabelled.includes(row) && row !== marked[0])) continue;
    taken.push({ middle, half, top });
    labels.unshift(shape("text", { x: middle, y: top, class: role, "data-row": row }, words[row]));
  }
  svg.replaceChildren(...dots, ...labels);
}

function look(changes) {
  view = { ...view, ...changes };
  if (view.zoom <= 1) view = WHOLE;
  draw();
}

// The closest view that holds all these words.
function around(rows) {
  const places = rows.map((row) => points[row]).filter(Boolean);
  if (!places.length) return WHOLE;
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...places.map((place) => place[axis]))));
  return { x: (left + right) / 2, y: (top + bottom) / 2, zoom: 0.8 / Math.max(right - left, bottom - top, 0.1) };
}

function say(text, rows) {
  const button = (row) => Object.assign(document.createElement("button"), { textContent: words[row], onclick: () => choose(row) });
  said.replaceChildren(text, ...rows.map(button));
}

function search() {
  const query = fold(input.value);
  const row = words.includes(input.value) ? words.indexOf(input.value) : query ? folded.indexOf(query) : -1;
  marked = row < 0 ? [] : [row, ...nearest[row]];
  const alike = [...words.keys()].filter((other) => folded[other].includes(query)).slice(0, 8);
  if (row >= 0) say(points[row] ? "Nearest: " : "Not drawn. Nearest: ", nearest[row]);
  else if (!query) say("Click a word for its neighbours.", []);
  else say(alike.length ? "Did you mean: " : `Not among the ${words.length.toLocaleString("en")} words that this page holds.`, alike);
  look(around(marked));
}

function choose(row) {
  input.value = words[row];
  search();
}

input.addEventListener("input", search);
svg.addEventListener("click", ({ target }) => target.dataset.row && choose(Number(target.dataset.row)));
// A drag moves a zoomed map. An upward swipe still scrolls the page: see touch-action.
let grip;
svg.addEventListener("pointerdown", ({ clientX, clientY }) => (grip = { clientX, clientY, ...view }));
svg.addEventListener("pointermove", ({ buttons, clientX, clientY }) => {
  if (!buttons || !grip || view.zoom === 1) return;
  const [right, down, [across, up]] = [clientX - grip.clientX, clientY - grip.clientY, unit()];
  if (Math.hypot(right, down) > 4) look({ x: grip.x - right / across, y: grip.y - down / up });
});
for (const button of document.querySelectorAll("#map [data-zoom]")) {
  button.addEventListener("click", () => look({ zoom: view.zoom * button.dataset.zoom }));
}
new ResizeObserver(draw).observe(svg.parentElement);
search();
