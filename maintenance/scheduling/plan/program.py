"""The integer program: some locomotives may leave their present itineraries for paths along
given arcs, within the room that is left. Zero everywhere is the present plan, so it is always
feasible, and any answer is at least as good."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from maintenance.scheduling.plan.capacity import Floats, Integers
from maintenance.scheduling.plan.course import Itinerary
from maintenance.scheduling.plan.network import SINK, Network

COST_UNIT = 1000  # km; keeps the largest and the smallest costs within HiGHS's tolerances


class Program:
    """The variables are one for each arc, then one for each locomotive that may leave."""

    def __init__(
        self,
        network: Network,
        present: Sequence[Itinerary],
        room: Integers,
        arcs: Integers,
    ) -> None:
        self.network, self.arcs, self.room = network, arcs, room
        capacity = network.capacity
        owners = np.unique(network.owner[arcs])
        size = len(arcs) + len(owners)
        left = [(len(arcs) + n, move) for n, owner in enumerate(owners) for move in present[owner]]
        leaver = np.array([column for column, _ in left])

        self.costs = np.concatenate([network.cost[arcs], np.zeros(len(owners))])
        np.subtract.at(self.costs, leaver, [move.cost for _, move in left])
        self.costs /= COST_UNIT

        slots = np.concatenate([network.slot[arcs], [move.slot for _, move in left]])
        columns = np.concatenate([np.arange(len(arcs)), leaver])
        signs = np.where(columns < len(arcs), 1.0, -1.0)
        choice = sparse.csc_array((signs, (slots, columns)), (capacity.usage.shape[1], size))
        self.load = (capacity.usage @ choice).tocsr()

        nodes = np.concatenate([network.tail[arcs], network.head[arcs], network.sources[owners]])
        columns = np.concatenate([np.arange(len(arcs)), np.arange(size)])
        signs = np.concatenate([np.ones(len(arcs)), -np.ones(size)])
        inner = nodes != SINK
        rows = np.unique(nodes[inner], return_inverse=True)[1]
        self.flow = sparse.csr_array((signs[inner], (rows, columns[inner])), (rows.max() + 1, size))

    def relax(self, seconds: float) -> tuple[Floats, Floats] | None:
        """With fractions allowed: each arc's share, and the price in km of each bay and minute."""
        result = linprog(
            self.costs,
            A_ub=self.load,
            b_ub=self.room,
            A_eq=self.flow,
            b_eq=np.zeros(self.flow.shape[0]),
            bounds=[(0, None)] * len(self.arcs) + [(0, 1)] * (len(self.costs) - len(self.arcs)),
            method="highs-ipm",
            options={"time_limit": seconds},
        )
        if not result.success:
            return None
        return result.x[: len(self.arcs)], np.maximum(-result.ineqlin.marginals, 0) * COST_UNIT

    def solve(self, seconds: float, gap: float) -> tuple[dict[int, Itinerary], float]:
        """The best changes found, and the most that any changes along these arcs could save."""
        result = milp(
            self.costs,
            integrality=np.ones(len(self.costs)),
            bounds=Bounds(0, 1),
            constraints=[
                LinearConstraint(self.load, ub=self.room),
                LinearConstraint(self.flow, 0, 0),
            ],
            options={"time_limit": seconds, "mip_rel_gap": gap},
        )
        if result.x is None:
            return {}, np.inf
        chosen = self.arcs[result.x[: len(self.arcs)] > 0.5]
        return self.network.itineraries(chosen), -result.mip_dual_bound * COST_UNIT
