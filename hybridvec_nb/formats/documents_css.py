"""Decide from a page's own style sheets and attributes which of its text a browser hides."""

import re

from turbohtml import Document, Element
from turbohtml.cssom import ComputedStyle, computed_style

# The classes are those of frameworks such as Bootstrap, whose style sheets are external.
# A class such as `d-md-block` or `md:block` shows the element again on a wide screen.
HIDDEN_SELECTOR = """
    [hidden]:not([hidden=until-found i]), dialog:not([open]),
    [aria-hidden=true i]:not(:has(main, h1)),
    .sr-only, .visually-hidden, .screen-reader-text, .invisible, .is-hidden, .ng-hide,
    .hidden:not([class*=':']), .d-none:not([class*='-block'], [class*='-flex'], [class*='-inline'])
"""
_WHITE = "#ffffff"
_COLOUR_ALIASES = {"white": _WHITE, "rgb(255,255,255)": _WHITE, "black": "#000000"}
_TRANSPARENT = re.compile(r"transparent|(rgb|hsl)a?\(([^,]*,){3}0(\.0*)?\)|#[0-9a-f]{6}00")
_ZERO = re.compile(r"0(\.0*)?([a-z]*|%)")
_AT_MOST_ONE_PIXEL = re.compile(r"0(\.0*)?[a-z]*|1p[xt]")
_OFF_SCREEN = re.compile(r"-\d{3,}(\.\d*)?r?em|-(999|\d{4,})(\.\d*)?p[xt]")
_SCREEN_MEDIA = re.compile(r"@media\s+(?:only\s+)?(?:screen|all)\s*\{((?:[^{}]|\{[^{}]*\})*+)\}")
_BACKGROUND_SHORTHAND = re.compile(r"(?<![\w-])background\s*:", re.IGNORECASE)
_FONT_SHORTHAND = re.compile(r"(?<![\w-])font\s*:\s*(0(?![.\d]))?", re.IGNORECASE)
# turbohtml does not compute these properties, whose values here leave nothing to see.
_CLIPPING = re.compile(
    r"(?<![\w-])(?:clip\s*:\s*rect\((?:[\s,]*[01](?:px)?(?![\d.])){4}\s*\)"
    r"|clip-path\s*:\s*inset\((?:50|100)%\)|content-visibility\s*:\s*hidden"
    r"|transform\s*:\s*scale\(0\))",
    re.IGNORECASE,
)


def _expand_shorthands(css: str) -> str:
    """Keep what visibility depends on: clipping, the background, and a font size of zero."""
    css = _CLIPPING.sub("opacity:0", css)
    css = _BACKGROUND_SHORTHAND.sub("background-color:", css)
    return _FONT_SHORTHAND.sub(lambda match: f"font-size:{match[1] or 'medium'};font:", css)


def _normalize_colour(value: str) -> str:
    colour = value.lower().replace(" ", "")
    if re.fullmatch("#[0-9a-f]{3}", colour):
        return "#" + "".join(digit * 2 for digit in colour[1:])
    return _COLOUR_ALIASES.get(colour, colour)


def prepare_styles(document: Document) -> str | None:
    """Rewrite the CSS that turbohtml's cascade skips. Return the page's background, if known."""
    document.remove("style[media*=print i]:not([media*=screen i], [media*=all i])")
    is_background_known = document.select_one("link[rel~=stylesheet i]") is None
    for sheet in document.select("style"):
        rules = _SCREEN_MEDIA.sub(r"\1", sheet.text)
        sheet.set_text(_expand_shorthands(rules))
        is_background_known &= "@import" not in rules and "@media" not in rules
    for element in document.select("[style]"):
        element.attrs["style"] = _expand_shorthands(element.attr("style") or "")
    return _WHITE if is_background_known else None


def _hides_subtree(style: ComputedStyle) -> bool:
    if style["display"].lower() == "none" or _ZERO.fullmatch(style["opacity"]):
        return True
    if _OFF_SCREEN.fullmatch(style["margin-left"]) and style["padding-left"] in ("0", "0px"):
        return True
    if style["position"].lower() != "static" and (
        _OFF_SCREEN.fullmatch(style["left"]) or _OFF_SCREEN.fullmatch(style["top"])
    ):
        return True
    sizes = (style[name] for name in ("width", "height", "max-width", "max-height"))
    return style["overflow-y"].lower() == "hidden" and any(map(_AT_MOST_ONE_PIXEL.fullmatch, sizes))


class ElementStyle:
    """The visibility of one element, given the background colour behind it (None if unknown)."""

    def __init__(self, element: Element, parent_background: str | None) -> None:
        style = computed_style(element)
        # A script reveals a page whose root is hidden while it loads.
        self.hides_subtree = element.tag not in ("html", "body") and _hides_subtree(style)

        element_background = _normalize_colour(element.attr("bgcolor") or style["background-color"])
        self.background = (
            parent_background if element_background == "transparent" else element_background
        )
        if style["background-image"] != "none" or element.attr("background"):
            self.background = None

        # These properties are inherited, and a descendant may override them.
        colour = _normalize_colour(element.attr("color") or style["color"])
        self.hides_direct_text = bool(
            style["visibility"].lower() in ("hidden", "collapse")
            or _ZERO.fullmatch(style["font-size"])
            or _AT_MOST_ONE_PIXEL.fullmatch(style["font-size"])
            or _OFF_SCREEN.fullmatch(style["text-indent"])
            or _TRANSPARENT.fullmatch(colour)
            or colour == self.background
        )
