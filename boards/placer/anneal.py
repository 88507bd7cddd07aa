"""Simulated annealing, timing-driven: a wire's weight grows while its path is critical."""

import logging

import numpy as np

from systolife.boards.placer.arrays import NONE, Numbers, both_ways, pairs_with_same
from systolife.boards.placer.circuit import Circuit
from systolife.boards.placer.congestion import update_congestion
from systolife.boards.placer.moves import CONNECTION, Placement, sweep
from systolife.boards.placer.tiles import Chip
from systolife.boards.placer.timing import choose_pins, longest_paths, wire_times

log = logging.getLogger(__name__)

ROUNDS = 400

# Tuned on the `fast` presets. Temperatures and costs are multiples of a wire's delay per tile.
_FIRST_TEMPERATURE, _LAST_TEMPERATURE = 18, 0.1
_DISTANCE_COST, _SPLIT_COST, _CONGESTION_STEP = 64, 100, 40
_MIN_WEIGHT, _INITIAL_WEIGHT, _MAX_WEIGHT = 4, 8, 1000
_LEAST_GOAL = 0.85
_TRIES = 6
_SMALL_FANOUT = 6
_NO_BOUND = 1 << 20


def anneal(circuit: Circuit, chip: Chip, slow_periods: list[int], *, seed: int) -> int:
    """Make clock 0 as fast as can be, and return its estimated period in picoseconds.

    The other clocks need only keep to `slow_periods`. What clock 0 was asked to run at plays no
    part, so one placement serves every `--mhz`.
    """
    clusters = circuit.clusters
    tile_ps = int(chip.wire_delays[20, 0] - chip.wire_delays[8, 0]) // 12
    placement, wires, arc_of = _connect(circuit, chip, tile_ps)
    owners = np.repeat(np.arange(len(clusters)), np.diff(placement.starts))[wires]
    wire_counts = np.maximum(np.bincount(owners, minlength=len(clusters)), 1)
    weights = np.full(len(circuit.arcs), float(_INITIAL_WEIGHT))
    best = (_NO_BOUND, clusters.copy(), chip.tiles.copy())

    for round_ in range(ROUNDS + 1):
        left = 1 - round_ / ROUNDS
        times = wire_times(circuit, chip)
        if round_ % 4 == 0:
            choose_pins(circuit, chip, times)
        paths = longest_paths(circuit, times, 0)
        worst = int(paths.max())
        # A hotter placement with as short a worst path has longer wires, and routes worse.
        if left < 0.05 and worst <= best[0]:
            best = (worst, clusters.copy(), chip.tiles.copy())
        if round_ % 50 == 0:
            log.info("round %d: the longest path takes %d ps", round_, worst)

        # A path is critical if it is among the slowest 15%; in the end, the slowest 1%.
        goal = int(np.quantile(paths[paths > 0], 0.99 - 0.14 * left, method="lower"))
        # To shorten a path that is far from the worst would only lengthen other wires.
        goal = max(goal, int(worst * _LEAST_GOAL))
        slack = goal - paths
        for clock, period in enumerate(slow_periods, 1):
            slack = np.minimum(slack, period * 3 // 4 - longest_paths(circuit, times, clock))
        weights *= 1 + np.clip(-3.0 * slack / goal, -0.05, 0.3)
        weights.clip(_MIN_WEIGHT, _MAX_WEIGHT, out=weights)

        # A wire may take half of its path's slack, as others on it may move too.
        below_worst = np.clip(max(worst * 99 // 100, goal) - paths, 0, _NO_BOUND)
        connections = placement.connections
        connections["weight"][wires] = weights[arc_of]
        connections["budget"][wires] = (times + np.maximum(slack, 0) // 2 + tile_ps)[arc_of]
        connections["limit"][wires] = (times + below_worst // 2 + int(4 * tile_ps * left))[arc_of]

        # A cluster on critical paths gets more tries, and a temperature to match its weights.
        loads = np.bincount(owners, weights[arc_of], len(clusters)) / wire_counts
        tries = np.maximum(_TRIES * np.sqrt(loads / _INITIAL_WEIGHT), 3) * (
            clusters["before"] == NONE
        )
        temperatures = (
            (_LAST_TEMPERATURE + _FIRST_TEMPERATURE * left * (0.3 + 0.7 * left))
            * tile_ps
            * (1 + loads / 50)
        )
        update_congestion(chip, _CONGESTION_STEP * tile_ps)
        sweep(placement, tries.astype(np.int32), temperatures.astype(np.int32), seed << 16 | round_)

    worst, clusters[:], chip.tiles[:] = best
    choose_pins(circuit, chip, wire_times(circuit, chip))
    return worst


def _connect(circuit: Circuit, chip: Chip, tile_ps: int) -> tuple[Placement, Numbers, Numbers]:
    """Also returns which of the connections are wires, and the arc of each of those.

    The others join the sinks of a net: two in one tile share a wire, and a full chip is short of
    wires.
    """
    wired = np.flatnonzero(circuit.arcs["driver"] != circuit.arcs["sink"])
    arcs = circuit.arcs[wired]
    small = arcs[arcs["fanout"] <= _SMALL_FANOUT]
    one, another = pairs_with_same(small["source"], at_most=_SMALL_FANOUT)
    starts, others, edges = both_ways(
        np.concatenate([arcs["driver"], small["sink"][one]]),
        np.concatenate([arcs["sink"], small["sink"][another]]),
        len(circuit.clusters),
    )
    is_wire = edges < len(arcs)
    fanouts = np.maximum(np.concatenate([arcs["fanout"], small["fanout"][one]]), 2)[edges]

    connections = np.zeros(len(edges), dtype=CONNECTION)
    connections["other"] = others
    connections["budget"] = connections["limit"] = _NO_BOUND
    connections["distance_cost"] = (
        np.where(is_wire, _DISTANCE_COST, _DISTANCE_COST // 2) * tile_ps // fanouts
    )
    connections["split_cost"] = (
        _SPLIT_COST * (chip.wire_delays[1, 0] - chip.wire_delays[0, 0]) // fanouts
    )
    costs = np.empty(len(circuit.clusters), dtype=np.int64)
    placement = Placement(
        circuit.clusters,
        chip.tiles,
        chip.grid,
        chip.first_ram,
        chip.rules,
        chip.wire_delays,
        connections,
        starts,
        costs,
    )
    return placement, np.flatnonzero(is_wire), wired[edges[is_wire]]
