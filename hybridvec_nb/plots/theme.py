"""The look of every figure, and the escaping of text that goes into one."""

import html

import plotly.graph_objects as go

INK = "#1c2430"
MUTED = "#5d6877"
RULE = "#e3e7ec"
BLUE = "#1f66ad"
ACCENT = "#d1551b"
# After Okabe and Ito, so that readers with colour blindness can tell the series apart.
COLOURS = [
    BLUE,
    ACCENT,
    "#0f9573",
    "#b5629a",
    "#e0a100",
    "#56b4e9",
    "#6b5b95",
    "#7a8594",
    "#8c6239",
    "#9bb43c",
]
FONT = "-apple-system, 'Segoe UI', Roboto, 'Liberation Sans', Arial, sans-serif"
_EXPRESS_TOP_MARGIN = 60
_AXIS = {
    "gridcolor": RULE,
    "linecolor": RULE,
    "zerolinecolor": "#b9c1cc",
    "automargin": True,
    "ticklabelstandoff": 3,
    "tickfont": {"color": MUTED},
    "title": {"standoff": 10},
}
# It is small, because every figure carries a copy.
TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 13, "color": INK},
        "title": {"x": 0, "xref": "paper", "font": {"size": 15}},
        "colorway": COLOURS,
        "colorscale": {
            "sequential": [[0, "#eef4fa"], [0.5, "#6aa3d5"], [1, "#123f6d"]],
            "diverging": [[0, ACCENT], [0.5, "#f7f7f5"], [1, BLUE]],
        },
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}},
        "margin": {"l": 50, "r": 20, "t": 56, "b": 48},
        "annotationdefaults": {"arrowhead": 0, "arrowwidth": 1, "arrowcolor": MUTED},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def plain(text: object) -> str:
    """Escape text so that plotly shows it as written, not as a tag, a formula or a template."""
    return html.escape(str(text), quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def apply_theme(figure: go.Figure) -> go.Figure:
    """A copy of `figure` with `TEMPLATE` in place of Plotly's stock template.

    A figure with any other template is returned as it is.
    """
    from plotly.io import templates

    stock_template = templates["plotly"]
    if figure.layout.template != stock_template:
        return figure
    themed = go.Figure(figure)
    themed.layout.template = TEMPLATE
    # Plotly Express copies these values from the template into the figure.
    replacements = dict(zip(stock_template.layout.colorway, COLOURS, strict=False))
    for trace in themed.data:
        for path in ("line.color", "marker.color"):
            colour = trace[path] if path in trace else None
            if isinstance(colour, str) and colour in replacements:
                trace[path] = replacements[colour]
    if themed.layout.coloraxis.colorscale == stock_template.layout.colorscale.sequential:
        themed.layout.coloraxis.colorscale = themed.layout.template.layout.colorscale.sequential
    if themed.layout.margin.t == _EXPRESS_TOP_MARGIN:
        themed.layout.margin.t = None
    return themed
