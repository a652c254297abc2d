"""The passages of plain text: its lines, or its paragraphs if they are hard-wrapped."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from typing import IO

MAX_LINE_CHARACTERS = 1_000_000
_SAMPLE_LINES = 1000
_WIDTHS = range(25, 161)
_SENTENCE_END = re.compile(r"[.!?:…।۔؟][\"'”’»)\]]*$")
_LIST_ITEM = re.compile(r"\s*([-*+•]|\d{1,3}[.)])\s")


def lines_of(stream: IO[str]) -> Iterator[str]:
    """An endless line is cut at a space, so that it streams too."""
    carried = ""
    while block := stream.read(MAX_LINE_CHARACTERS):
        *lines, carried = (carried + block).split("\n")
        if len(carried) >= MAX_LINE_CHARACTERS:
            line, _, carried = carried.rpartition(" ") if " " in carried else (carried, "", "")
            lines.append(line)
        yield from map(str.rstrip, lines)
    yield carried.rstrip()


def _reach(line: str, following: str) -> int:
    """How long the line would be with the next word on it."""
    return len(line) + 1 + len(following.split(None, 1)[0])


def _starts_anew(line: str, following: str) -> bool:
    """A list's next item, or a paragraph that only its indent marks."""
    is_indented = following[0].isspace() and not line[0].isspace()
    return bool(_LIST_ITEM.match(following) or (is_indented and _SENTENCE_END.search(line)))


def _width(lines: list[str]) -> int:
    """The length of a full line. A few longer ones hold an address or a table."""
    lengths = sorted(len(line) for line in lines if line)
    longer = max(len(lengths) // 10, len(lengths) > 4)
    return lengths[-1 - longer] if lengths else 0


def _is_wrapped(lines: list[str]) -> bool:
    """Whether lines mostly end because they are full, in the middle of a sentence."""
    width = _width(lines)
    breaks = [
        (line, following)
        for line, following in pairwise(lines)
        if 2 * len(line) > width and following and not _starts_anew(line, following)
    ]
    if not breaks or width not in _WIDTHS:
        return False
    stops = sum(". " in line or bool(_SENTENCE_END.search(line)) for line in lines)
    if 10 * stops >= sum(map(bool, lines)):
        unended = [pair for pair in breaks if not _SENTENCE_END.search(pair[0])]
        onward = [after.split()[0] for line, after in unended if _reach(line, after) > 0.9 * width]
        inside = sum(not word.istitle() for word in onward)
        return len(onward) >= 0.65 * len(unended) and inside >= 0.25 * len(breaks)
    # With no full stops to go by, every line must be as full as a program would make it.
    longest = max(map(len, lines))
    uneven = len({len(line.split()) for line, _ in breaks}) > 1
    full = sum(_reach(*pair) > longest for pair in breaks)
    return full >= 0.95 * len(breaks) and ("" in lines[1:-1] or (uneven and len(breaks) > 9))


def joined(lines: Iterable[str], width: int = 0) -> Iterator[str]:
    """Paragraphs. One ends at a blank line, a line that stops short, or a new start."""
    if not width:
        lines = [line.rstrip() for line in lines]
        width = _width(lines)
    paragraph = ""
    for line, following in pairwise(chain(lines, [""])):
        paragraph += line.lstrip()
        if (
            line
            and following
            and len(paragraph) < MAX_LINE_CHARACTERS
            and not _starts_anew(line, following)
            and (
                _reach(line, following) > 0.8 * width
                or (following.lstrip()[0].islower() and not _SENTENCE_END.search(line))
            )
        ):
            paragraph += "" if line[-1] == "-" and line[-2:-1].isalpha() else " "
        else:
            yield paragraph
            paragraph = ""


def passages(lines: Iterator[str]) -> tuple[Iterator[str], bool]:
    """The passages, and whether lines are joined to make them."""
    sample, size = [], 0
    for line in islice(lines, _SAMPLE_LINES):
        sample.append(line)
        if (size := size + len(line)) > MAX_LINE_CHARACTERS:
            break
    lines = chain(sample, lines)
    return (joined(lines, _width(sample)), True) if _is_wrapped(sample) else (lines, False)
