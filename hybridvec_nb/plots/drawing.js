// The page's side of drawing.py.
function typeInto(input, text) {
  input.value = text;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

// A script may run before its `element` is on the page, and widgets appear one by one.
function whenShown(element, start) {
  const observer = new ResizeObserver(async () => {
    const root = element.closest(".hybridvec-explorer");
    if (!root) return;
    observer.disconnect();
    let wanted;
    while (!(wanted = root.querySelector(".script-wanted input"))) await new Promise(requestAnimationFrame);
    start(root, wanted);
  });
  observer.observe(element);
}

function askForScript(element) {
  whenShown(element, (root, wanted) => root.dataset.started || typeInto(wanted, "yes"));
}

function startOnce(element, start) {
  whenShown(element, (root, wanted) => {
    if (!root.dataset.started) start(root);
    root.dataset.started = "yes";
    typeInto(wanted, "");
  });
}
