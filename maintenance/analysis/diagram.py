"""Lays out any tree of the engine as a left-to-right diagram for templates/analysis/diagram.svg.

Highlighted branches are drawn, and the rest is folded away until the URL's `open` names it.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from django.http import HttpResponse, QueryDict
from django.template.loader import render_to_string
from django.utils.http import content_disposition_header
from django.utils.translation import ngettext
from numpy.typing import NDArray

from depots.names import printable
from depots.toolkit.charts import fitted
from maintenance.mining.tree import Nodes

BOX_WIDTH, BOX_HEIGHT, COLUMN, ROW, MARGIN = 196, 42, 262, 48, 8
WIDEST_LINK = 26
LABEL_CELLS = 25  # Latin letters that fit in a box
FIRST_SHOWN = 10
SHOWN_PER_CLICK = 20
MOST_BOXES = 3000


class Caption(NamedTuple):
    """What a node's box says."""

    title: str
    detail: str


@dataclass
class Box:
    key: str
    caption: Caption
    depth: int
    weight: float
    highlighted: bool = False
    selected: bool = False
    url: str = ""
    toggle_url: str = ""
    is_summary: bool = False  # stands for the siblings that are folded away
    children: list["Box"] = field(default_factory=list)
    y: int = 0
    link: str = ""
    link_width: str = ""

    @property
    def x(self) -> int:
        return MARGIN + self.depth * COLUMN

    @property
    def label(self) -> str:
        return fitted(self.caption.title, LABEL_CELLS - 2 * self.highlighted)

    @property
    def full_title(self) -> str:
        return printable(self.caption.title)


class Diagram(NamedTuple):
    title: str
    boxes: list[Box]
    width: int
    height: int


def draw_tree(
    tree: Nodes,
    *,
    title: str,
    weights: NDArray,
    highlighted: NDArray[np.bool_],
    caption: Callable[[int], Caption],
    summary: Callable[[float], str],
    key: Callable[[int], str] = str,
    unfolded: NDArray[np.bool_] | None = None,
    query: QueryDict | None = None,
    selected: int | None = None,
    first_shown: int = FIRST_SHOWN,
    deepest: int | None = None,
) -> Diagram:
    """Arrays have one entry per node. `unfolded`, by default `highlighted`, is drawn unasked.

    `summary` words the total weight of folded siblings. With the page's `query`, boxes link to
    `?node=KEY` and folds to `?open=KEY`; without it the picture is static.
    """
    drawn = highlighted if unfolded is None else unfolded
    clicks = Counter(query.getlist("open") if query else [])
    boxes: list[Box] = []

    def url(name: str, values: list[str]) -> str:
        if query is None:
            return ""
        changed = query.copy()
        changed.setlist(name, values)
        return f"?{changed.urlencode()}"

    def add(node: int, depth: int) -> Box:
        name = key(node)
        box = Box(name, caption(node), depth, weights[node], bool(highlighted[node]))
        box.selected, box.url = node == selected, url("node", [name])
        boxes.append(box)
        children = np.array(tree.children(node), dtype=np.intp)
        children = children[
            np.lexsort((-weights[children], ~highlighted[children], ~drawn[children]))
        ]
        shown = int(drawn[children].sum())
        if depth == 0 and not shown:
            shown = first_shown
        shown = min(shown, first_shown) + SHOWN_PER_CLICK * clicks[name]
        if shown and len(children) == shown + 1:
            shown += 1  # a summary would take the same room as the one branch that it hides
        if len(boxes) > MOST_BOXES or depth == deepest:
            shown = 0
        open_more = url("open", [*clicks.elements(), name])
        box.children = [add(child, depth + 1) for child in children[:shown].tolist()]
        if len(children) and not shown:
            box.toggle_url = open_more
        elif clicks[name]:
            box.toggle_url = url("open", [other for other in clicks.elements() if other != name])
        if shown and len(rest := children[shown:]):
            more = ngettext("%d more branch", "%d more branches", len(rest)) % len(rest)
            weight = weights[rest].sum()
            folded = Box(f"{name}-more", Caption(more, summary(weight)), depth + 1, weight)
            folded.url, folded.is_summary = open_more, True
            box.children.append(folded)
            boxes.append(folded)
        return box

    root = add(0, 0)
    rows = _place(root, 0, root.weight or 1)
    width = max(box.x for box in boxes) + BOX_WIDTH + 3 * MARGIN
    return Diagram(title, boxes, width, rows * ROW + 2 * MARGIN)


def _place(box: Box, row: int, total: float) -> int:
    """Put the box level with its busiest child, so the top of the picture holds the main path."""
    box.y = MARGIN + row * ROW
    for child in box.children:
        row = _place(child, row, total)
        start, end, bend = box.x + BOX_WIDTH, child.x, (box.x + BOX_WIDTH + child.x) // 2
        top, bottom = box.y + BOX_HEIGHT // 2, child.y + BOX_HEIGHT // 2
        child.link = f"M{start} {top}C{bend} {top} {bend} {bottom} {end} {bottom}"
        child.link_width = f"{max(1, WIDEST_LINK * math.sqrt(child.weight / total)):.1f}"
    return row if box.children else row + 1


def svg_download(diagram: Diagram) -> HttpResponse:
    return HttpResponse(
        render_to_string("analysis/diagram.svg", {"diagram": diagram, "static": True}),
        content_type="image/svg+xml",
        headers={"Content-Disposition": content_disposition_header(True, f"{diagram.title}.svg")},
    )
