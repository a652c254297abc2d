// Draws the explorer's figures from the state in its <data> element, and types a clicked word into its box.
function explore(Plotly, root, figure) {
  const config = { displaylogo: false, showSendToCloud: false, doubleClick: "reset", modeBarButtonsToRemove: ["select2d", "lasso2d"] };
  let map, drawn;
  let queue = Promise.resolve();

  const choose = (word) => typeInto(root.querySelector("input"), word);

  // Widgets appear one by one, so this waits until all are there.
  async function draw() {
    const [state, mapBox, graphBox] = ["data", ".map", ".graph"].map((part) => root.querySelector(part));
    if (!state || !mapBox || !graphBox || state.value === drawn) return;
    drawn = state.value;
    const { pin, near, graph } = JSON.parse(drawn);
    if (!map) {
      if (!document.createElement("canvas").getContext("webgl")) figure.data.forEach((trace) => (trace.type = "scatter"));
      await Plotly.newPlot(mapBox, { ...figure, config });
      map = wordMap(Plotly, mapBox, choose);
    }
    const [points] = map.panels;
    await map.mark(pin ? [{ ...points[pin.row], text: pin.text }] : [], near.map((row) => points[row]));
    Plotly.purge(graphBox);
    if (!graph.data.length) return;
    await Plotly.newPlot(graphBox, { ...graph, config: { displayModeBar: false } });
    graphBox.on("plotly_click", ({ points }) => choose(unescaped(points[0].text)));
  }

  const redraw = () => (queue = queue.then(draw).catch(console.error));
  new MutationObserver(redraw).observe(root, { childList: true, subtree: true });
  redraw();
  root.addEventListener("click", ({ target }) => {
    const word = target.closest("td, .textpoint")?.textContent;
    if (word && word !== "(no vector)") choose(word);
  });
}
