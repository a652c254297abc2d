"""Flatten a document tree into paragraphs."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

PARAGRAPH_BREAK = None


def flatten_trees[Node](
    roots: Iterable[Node], expand_node: Callable[[Node], Iterable[Node | str | None]]
) -> Iterator[str]:
    """Yield the text between paragraph breaks, depth first and without recursion.

    `expand_node` gives a node's content in order: strings, child nodes and `PARAGRAPH_BREAK`.
    """
    fragments: list[str] = []
    stack: list[Iterator[Node | str | None]] = [chain(roots, [PARAGRAPH_BREAK])]
    while stack:
        for item in stack[-1]:
            if isinstance(item, str):
                fragments.append(item)
            elif item is not PARAGRAPH_BREAK:
                stack.append(iter(expand_node(item)))
                break
            elif fragments:
                yield "".join(fragments)
                fragments.clear()
        else:
            stack.pop()
