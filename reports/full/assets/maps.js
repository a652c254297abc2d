// What a drawn word map does in the browser, for the report and the explorer alike.
"use strict";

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

// Names more words after a zoom, and gives a clicked word to `choose`.
function wordMap(Plotly, plot, choose) {
  const panels = panelsOf(plot);
  // A label takes its own clicks, which would otherwise reach the point beneath it.
  const original = plot.layout.annotations.map((note) => ({ ...note, captureevents: note.name === "label" }));
  const axesOf = ({ xref, yref }) => [xref, yref].map((ref) => `${ref[0]}axis${ref.slice(1)}`);
  const viewOf = (place) => axesOf(place).map((axis) => plot.layout[axis].range);
  const spansOf = (place) => viewOf(place).map(([low, high]) => high - low);
  const area = ([{ place }]) => spansOf(place).reduce((across, up) => across * up);
  const wholeAreas = panels.map(area);
  const wholeViews = panels.flatMap(([{ place }]) => axesOf(place)).map((axis) => [`${axis}.range`, [...plot.layout[axis].range]]);
  let marks = [];

  function inView({ place }) {
    const [[left, right], [bottom, top]] = viewOf(place);
    return place.x >= left && place.x <= right && place.y >= bottom && place.y <= top;
  }

  // Words that lie apart, frequent ones first.
  function labelsInView(points) {
    const chosen = [];
    const [across, up] = spansOf(points[0].place);
    const perRow = Math.max(3, plot._fullLayout[axesOf(points[0].place)[0]]._length / 100);
    for (const { text, place } of points.filter(inView)) {
      const clear = ({ x, y }) => Math.abs(x - place.x) > across / perRow || Math.abs(y - place.y) > 0.06 * up;
      if (plot.layout.meta.never_labelled?.includes(text) || !chosen.every(clear)) continue;
      chosen.push({ ...place, text, name: "label", captureevents: true, showarrow: false, yshift: 10, font: { size: 12 } });
    }
    return chosen;
  }

  function annotate() {
    let notes = original;
    panels.forEach((points, panel) => {
      const small = plot.clientWidth < 500; // too small for the labels that it was drawn with
      if (!small && area(points) > 0.7 * wholeAreas[panel]) return;
      notes = notes.filter((note) => note.xref !== points[0].place.xref).concat(labelsInView(points));
    });
    return Plotly.relayout(plot, { annotations: [...notes, ...marks] });
  }

  // Pins some points and rings others, and zooms out if one of them is out of view.
  function mark(pinned, ringed) {
    const flag = { ax: 0, ay: -38, arrowcolor: "#1c2430", bgcolor: "#d1551b", borderpad: 4, font: { color: "white" } };
    marks = [
      ...ringed.map(({ place }) => ({ ...place, text: "○", showarrow: false, font: { size: 16 } })),
      ...pinned.map(({ place, text }) => ({ ...place, text, ...flag })),
    ];
    if ([...pinned, ...ringed].every(inView)) return annotate();
    return Plotly.relayout(plot, structuredClone(Object.fromEntries(wholeViews)));
  }

  plot.on("plotly_relayout", (changes) => Object.keys(changes).some((key) => key.includes("range")) && annotate());
  plot.on("plotly_click", ({ points }) => choose(unescaped(points[0].hovertext)));
  plot.on("plotly_clickannotation", ({ annotation }) => choose(unescaped(annotation.text)));
  return { panels, inView, mark };
}
