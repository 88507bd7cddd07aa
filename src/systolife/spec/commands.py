"""The commands that the engine takes, and its reasons to refuse one."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from systolife.spec.world import Edge, World

OP_BITS = 4
REFUSAL_BITS = 3
VALUE_BITS = 32
SIDE_BITS = 16
DENSITY_BITS = 8
COUNTER_BITS = 56
"""Of the generation and clock counters: over two years at 1 GHz."""

MAX_STEP = 2**VALUE_BITS - 1


class Op(IntEnum):
    STOP = 0
    """End a step or run after the pass under way, and cancel an open load."""
    STEP = 1
    """Advance exactly `value` generations. Cancels an open load."""
    RUN = 2
    """Advance until stopped. Cancels an open load."""
    LOAD = 3
    """Stop, and open a load with the given size, edge and rule, at row 0."""
    SEEK = 4
    """Continue the open load at the start of row `value`."""
    READ = 5
    """Send the whole world."""
    READ_ROW = 6
    """Send row `value`."""
    SET = 7
    """Give the present world another edge and rule. Cancels an open load."""
    SOW = 8
    """A LOAD whose cells come from seed `value`, each alive with a chance of `density` / 256."""
    SETTLE = 9
    """A STEP that ends early, a few passes after `settled` rises."""
    LIMIT = 11
    """Let a paced engine's array draw `value` + 1 mA, until the next LIMIT or a reset."""


class Refusal(IntEnum):
    """A refused command changes nothing."""

    NONE = 0
    BUSY = 1
    """The engine is stepping, or has not finished sending rows."""
    NO_WORLD = 2
    """Nothing has been loaded since reset."""
    NO_LOAD = 3
    """SEEK without an open load from the host."""
    BAD_SIZE = 4
    BAD_RULE = 5
    """A fixed engine was given another rule than its own."""
    BAD_ROW = 6
    BAD_OP = 7
    """No such command, or one that this engine was built without."""


@dataclass(frozen=True)
class Command:
    """The fields of the engine's command port. Those that `op` does not use are ignored."""

    op: int
    value: int = 0
    width: int = 0
    height: int = 0
    torus: int = 0
    birth: int = 0
    survival: int = 0
    density: int = 0

    @classmethod
    def describing(cls, op: Op, world: World) -> Command:
        """A LOAD, SOW or SET with the size, edge and rule of `world`."""
        return cls(
            op,
            width=world.width,
            height=world.height,
            torus=int(world.edge is Edge.TORUS),
            birth=world.rule.masks[0],
            survival=world.rule.masks[1],
        )
