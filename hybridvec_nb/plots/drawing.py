"""The widget that takes the explorer's script to the page.

Plotly's FigureWidget won't do: anywidget gives it two seconds to load, and on a busy page it then
stays empty for good. Nor may the script's 5 MB stay in a widget. JupyterLab fetches every widget
after a reload, and can lose them all if that takes two seconds. So a page asks for it when needed.
"""

from importlib.resources import files

import ipywidgets
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs


def _source(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


class Drawing(ipywidgets.VBox):
    def __init__(self, figure: go.Figure) -> None:
        self._figure = figure.to_json()
        self.wanted = ipywidgets.Text(layout={"display": "none"}).add_class("script-wanted")
        self.script = ipywidgets.Output()
        super().__init__([self.wanted, self.script])
        self.wanted.observe(lambda change: self._send(bool(change["new"])), "value")
        self.wanted.value = "yes"  # the first page need not wait for a busy kernel

    def _send(self, is_wanted: bool) -> None:
        if is_wanted:
            library = ["const module = {exports: {}};", get_plotlyjs(), ";"]
            start = f"startOnce(element, (root) => explore(module.exports, root, {self._figure}));"
            parts = [*library, *map(_source, ("maps.js", "explorer.js", "drawing.js")), start]
        else:
            parts = [_source("drawing.js"), "askForScript(element);"]
        data = {"application/javascript": "\n".join(parts)}
        self.script.outputs = [{"output_type": "display_data", "data": data, "metadata": {}}]
