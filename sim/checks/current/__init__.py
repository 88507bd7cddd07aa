"""Checks `peak_ma` by counting toggles in the engine's netlist. It asks nothing of the pacer."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from systolife.boards.board import Design
from systolife.boards.build import plan
from systolife.boards.flow import power
from systolife.boards.flow.synthesis import synthesise
from systolife.golden.life import advance
from systolife.sim.checks.current.engine import GateEngine
from systolife.sim.checks.current.gates import Gates
from systolife.spec.commands import Command, Op
from systolife.spec.config import EngineConfig
from systolife.spec.errors import CheckError
from systolife.spec.pacing import Scale, bricks
from systolife.spec.rule import LIFE, Rule
from systolife.spec.world import Edge, World

HEIGHT = 96
"""A stage cannot tell a low torus from a high one, and a low one is loaded sooner."""


class Drawn(NamedTuple):
    mean_ma: float
    """The highest mean over `WINDOW_CLOCKS`."""
    burst_uc: float
    """The most charge that any stretch of time takes beyond what the supply gives in it."""


def worlds(config: EngineConfig, seeds: int) -> Iterator[tuple[str, World]]:
    """Each is loaded after the one before it has run, so the bricks find the bucket full."""
    shape, rule = (min(HEIGHT, config.height), config.width), config.rule or LIFE
    y, x = np.indices(shape)
    wall = bricks(shape[1], shape[0])
    named = {
        "nothing": y < 0,
        "bricks, just loaded": wall,
        "a fresh soup": np.random.default_rng(0).random(shape) < 0.5,
        "one busy band": wall & (y < 16),
        # No row differs from the next, until the columns break up from their one fault.
        "a quiet world that explodes": (x % 2 == 0) | (x == 1) & (y == 0),
        # Bricks last only if the width is a multiple of four. These three last at any.
        "stripes": y % 2 == 0,
        "blocks": (y % 3 < 2) & (x % 4 < 2) & (x < shape[1] - 2),
        "blinkers": (y % 4 == 0) & (x % 6 < 3) & (x < shape[1] - 4),
    }
    yield from ((name, World(cells, rule)) for name, cells in named.items())
    for seed in range(1, seeds + 1):
        random = np.random.default_rng(seed)
        rows, columns = shape if seed % 2 else random.integers(2, 13, 2)
        tile = random.random((rows, columns)) < random.uniform(0.15, 0.6)
        own = config.rule or Rule.from_masks(*map(int, random.integers(0, 512, 2)))
        edge = Edge.DEAD if seed % 3 == 0 else Edge.TORUS
        yield f"random, seed {seed}", World(tile[y % rows, x % columns], own, edge)


def simulated(
    design: Design, size: power.Size, *, seeds: int = 4, pacing: bool = True
) -> Iterator[tuple[str, Drawn]]:
    """What each world draws, from its load on.

    `size` is that of the whole build. What the engine's netlist lacks counts as always toggling.
    """
    system, window = design.system, power.WINDOW_CLOCKS
    engine = GateEngine(design)
    whole = Gates(synthesise(design.board.chip.family, plan(design).rtlil))
    slow = whole.on_the_link_clock()
    others = max(size.luts + size.ffs - engine.nets - slow, 0)
    steady = power.still_ma(design, size) + power.toggles_ma(design, slow, system.uart_hz)
    each_ma = power.toggles_ma(design, 1, system.engine_hz)
    if not pacing:
        engine.command(Command(Op.LIMIT, Scale(system.engine).most_allowance))

    for name, world in worlds(system.engine, seeds):
        engine.toggles.clear()
        engine.load(world)
        engine.command(Command(Op.RUN))
        engine.tick(window * 3 // 2)
        engine.command(Command(Op.STOP))
        ma = steady + each_ma * (np.array(engine.toggles) + others)
        over = np.cumsum([0, *(ma - design.board.core_supply_ma)])
        mean = design.board.core_supply_ma + (over[window:] - over[:-window]).max() / window
        burst = (over - np.minimum.accumulate(over)).max() / system.engine_hz * 1e3
        if name == "a fresh soup":  # a netlist that did nothing would pass
            cells, generation = engine.read()
            if not generation or not np.array_equal(cells, advance(world, generation).cells):
                raise CheckError(f"the simulated netlist is wrong after {generation} generations")
        yield name, Drawn(float(mean), float(burst))
