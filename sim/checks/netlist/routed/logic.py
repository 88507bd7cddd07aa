"""Boolean functions in a form in which two netlists' gates are equal only if they do the same.

A gate is known by the signals that it depends on and its truth table over them. So the order of a
LUT's pins, constants, buffers and inverters make no difference, and any other change does.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

Literal = int
"""Twice the number of a node, and one more for its inverse."""

LOW, HIGH = 0, 1

Function = Callable[..., int]
"""Made of bitwise operators, so that one call works out a whole truth table."""


def lookup(table: int, *inputs: int) -> int:
    """What a LUT gives, bit by bit. The first input is the lowest bit of the row's number."""
    if not inputs:
        return -(table & 1)
    *rest, last = inputs
    return ~last & lookup(table, *rest) | last & lookup(table >> (1 << len(rest)), *rest)


@cache
def _columns(count: int) -> list[int]:
    """Of the inputs, in a truth table of so many."""
    return [sum(1 << row for row in range(1 << count) if row >> n & 1) for n in range(count)]


def truth_table(function: Function, inputs: int) -> int:
    return function(*_columns(inputs)) & (1 << (1 << inputs)) - 1


class Logic:
    """The nodes of any number of netlists. `names[node]` is what first made each."""

    def __init__(self) -> None:
        self.names = ["0"]
        self.inputs: list[Sequence[int]] = [()]
        self._nodes: dict[Hashable, int] = {}

    def variable(self, name: str) -> Literal:
        return self._node(name, name, ())

    def gate(self, name: str, function: Function, inputs: Sequence[Literal]) -> Literal:
        support = sorted({literal >> 1 for literal in inputs} - {0})
        while True:
            columns = dict(zip(support, _columns(len(support)), strict=True))
            rows = (1 << (1 << len(support))) - 1
            table = rows & function(*(columns.get(x >> 1, 0) ^ -(x & 1) for x in inputs))
            needed = [
                node
                for n, (node, column) in enumerate(columns.items())
                if (table & column) >> (1 << n) != table & ~column
            ]
            if needed == support:
                break
            support = needed
        inverted = table & 1
        if len(support) < 2:
            return 2 * sum(support) + inverted
        return self._node((*support, table ^ rows * inverted), name, support) + inverted

    def _node(self, key: Hashable, name: str, inputs: Sequence[int]) -> Literal:
        if key not in self._nodes:
            self._nodes[key] = len(self.names)
            self.names.append(name)
            self.inputs.append(inputs)
        return 2 * self._nodes[key]

    def describe(self, literal: Literal) -> str:
        if literal in (LOW, HIGH):
            return str(literal)
        return "the inverse of " * (literal & 1) + self.names[literal >> 1]
