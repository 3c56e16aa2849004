"""The repair tree in the depot's words, for the diagram."""

from typing import Any

import numpy as np
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from maintenance.analysis.diagram import Caption, Diagram, draw_tree
from maintenance.analysis.profiles import label
from maintenance.analysis.trees import RepairTree
from maintenance.mining.paths import nodes_on_paths


def node_title(tree: RepairTree, node: int) -> str:
    if not node:
        return _("All records")
    *above, step = tree.steps(node)
    if step.name is None:
        return f"{label(step.attribute)}: {_('unassigned')}"
    if step.attribute == "subgroup" and all(other.attribute != "team" for other in above):
        # Several teams may have a subgroup of this name.
        team = tree.teams_of_subgroups.get(step.id)
        return f"{step.name} ({team})" if team else step.name
    return step.name


def draw_repair_tree(tree: RepairTree, most_paths: int = 30, **options: Any) -> Diagram:
    def caption(node: int) -> Caption:
        counts = {"faults": intcomma(tree.faults[node]), "records": intcomma(tree.records[node])}
        words = ngettext(
            "%(faults)s fault in %(records)s",
            "%(faults)s faults in %(records)s",
            int(tree.faults[node]),
        )
        return Caption(node_title(tree, node), words % counts)

    ranked = tree.report.ranked
    best = np.flatnonzero(ranked.frequent)[:most_paths]
    return draw_tree(
        tree.tree,
        title=_("Repair tree"),
        weights=tree.faults,
        highlighted=tree.frequent,
        unfolded=nodes_on_paths(tree.tree, ranked.codes[best]),
        caption=caption,
        summary=lambda faults: _("Faults: %s") % intcomma(faults),
        key=tree.key,
        first_shown=most_paths,
        **options,
    )
