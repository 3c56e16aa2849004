"""A classifier's tree in the diagram that also shows the repair tree."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from maintenance.analysis.diagram import Caption, Diagram, draw_tree
from maintenance.diagnosis.models import SavedModel
from maintenance.diagnosis.wording import condition_text, is_all_clear
from maintenance.mining.tree import LEAF

RULES_UNFOLDED = 12
LEVELS_UNFOLDED = 4  # as many as fit across a page
NAME_LENGTH = 13
_UNIT = re.compile(r"\s*[(（][^(（]*[)）]$")


def node_title(model: SavedModel, node: int) -> str:
    return condition_text(model.rule_book.branch(node)) if node else _("All rows")


def _fitted_title(model: SavedModel, node: int) -> str:
    """The diagram cuts a long title's end, which is the number; the unit is the smaller loss."""
    if not node:
        return node_title(model, node)
    branch = model.rule_book.branch(node)
    name = _UNIT.sub("", branch.column) or branch.column
    return condition_text(replace(branch, column=Truncator(name).chars(NAME_LENGTH)))


def draw_model(model: SavedModel, selected: int, **options: Any) -> Diagram:
    """The best supported rules are unfolded, and those that name a defect are highlighted."""
    book, tree = model.rule_book, model.classifier.tree

    def on_paths_to(nodes: list[int]) -> np.ndarray:
        marked = np.zeros(len(tree), dtype=bool)
        marked[[step for node in nodes for step in (0, *tree.path(node))]] = True
        return marked

    def caption(node: int) -> Caption:
        rule = book.rule(node)
        detail = _("Rows: %s") % intcomma(rule.support)
        if tree.split[node] == LEAF:
            detail = f"→ {rule.label[:22]} ({intcomma(rule.support)})"
        return Caption(_fitted_title(model, node), detail)

    best = book.nodes[:RULES_UNFOLDED].tolist()
    short = [node for node in best if len(tree.path(node)) <= LEVELS_UNFOLDED]
    tops = [step for node in best for step in tree.path(node)[:LEVELS_UNFOLDED]]
    return draw_tree(
        tree,
        title=model.name,
        weights=book.supports,
        highlighted=on_paths_to([n for n in short if not is_all_clear(book.rule(n).label)]),
        unfolded=on_paths_to([*tops, selected]),
        caption=caption,
        summary=lambda rows: _("Rows: %s") % intcomma(rows),
        selected=selected,
        **options,
    )
