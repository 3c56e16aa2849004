"""Class entropy and information gain, in bits."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maintenance.mining.grouping import Floats, Ints, class_counts, renumber


class Gain(NamedTuple):
    """What splitting on one attribute is worth: adjusted = plain − α · part_entropy + β."""

    plain: float
    part_entropy: float


class NodeGains(NamedTuple):
    """The same for many nodes at once, with the number of parts that each would split into."""

    plain: Floats
    part_entropy: Floats
    parts: Ints


def x_log_x(counts: NDArray) -> Floats:
    """n · log2(n), taking 0 · log2(0) as 0."""
    return counts * np.log2(np.where(counts > 0, counts, 1.0))


def information(counts: NDArray, terms: Callable[[NDArray], Floats] = x_log_x) -> Floats:
    """Rows times entropy, for class counts along the last axis. `terms` may be a look-up table."""
    # Both sums are several times faster than sum() along a short last axis.
    return terms(np.einsum("...k->...", counts)) - terms(counts) @ np.ones(counts.shape[-1])


def entropy(counts: ArrayLike) -> Floats:
    """The entropy of class counts along the last axis; 0 where there are no rows."""
    counts = np.asarray(counts)
    rows = counts.sum(axis=-1)
    return information(counts) / np.where(rows > 0, rows, 1)


def node_gains(
    column: Ints, labels: Ints, weights: NDArray | None, nodes: Ints, counts: NDArray
) -> NodeGains:
    """Split every node by `column`. `nodes` is each row's node; `counts` is (nodes, classes)."""
    n_nodes, n_classes = counts.shape
    size = int(column.max(initial=0)) + 1
    keys, part_of_row = renumber(nodes * size + column, n_nodes * size)
    part_counts = class_counts(part_of_row, len(keys), labels, n_classes, weights)
    node_of_part = keys // size
    part_information = information(part_counts)
    part_rows = np.maximum(part_counts @ np.ones(n_classes), 1)
    left = np.bincount(node_of_part, part_information, n_nodes)
    plain = (information(counts) - left) / np.maximum(counts.sum(axis=1), 1)
    return NodeGains(
        plain=np.maximum(plain, 0.0),
        part_entropy=np.bincount(node_of_part, part_information / part_rows, n_nodes).astype(float),
        parts=np.bincount(node_of_part, minlength=n_nodes),
    )


def attribute_gain(column: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None) -> Gain:
    """One attribute's plain gain, and the sum of its parts' entropies: the slope of α's penalty.

    `column` holds non-negative codes, `labels` class indices and `weights` counts, all (rows,).
    """
    classes = np.asarray(labels, dtype=np.intp)
    repeats = None if weights is None else np.asarray(weights)
    root = np.zeros(len(classes), dtype=np.intp)
    counts = class_counts(root, 1, classes, int(classes.max(initial=0)) + 1, repeats)
    gains = node_gains(np.asarray(column, dtype=np.intp), classes, repeats, root, counts)
    return Gain(float(gains.plain[0]), float(gains.part_entropy[0]))
