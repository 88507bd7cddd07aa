"""What a row of cells sees."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from amaranth import Cat, Module, Value

from systolife.rtl.lib.luts import lut


class Register(Protocol):
    """The register in the middle of a row of cells. In a short pipeline it is only a wire."""

    def __call__(self, value: Value, *, name: str) -> Value: ...


class Sum(NamedTuple):
    """A number from 0 to 3 in each column, `lo + 2 * hi`."""

    lo: Value
    hi: Value


def add_three(m: Module, name: str, a: Value, b: Value, c: Value) -> Sum:
    """A full adder in each column: two LUTs."""
    return Sum(lut(m, f"{name}_lo", a ^ b ^ c), lut(m, f"{name}_hi", a & b | (a | b) & c))


@dataclass(frozen=True)
class Neighbourhood:
    """Three rows of a generation. Each has a column more on both sides: what lies beyond.

    `sums` is `north + centre + south`, column by column, for the cells that ask for it.
    """

    north: Value
    centre: Value
    south: Value
    sums: Sum | None = None

    @property
    def width(self) -> int:
        return len(self.centre) - 2

    @property
    def alive(self) -> Value:
        return self.at(0, 0)

    def at(self, dx: int, dy: int) -> Value:
        """For each cell, the one that is `dx` to the east of it and `dy` to the south."""
        return (self.north, self.centre, self.south)[1 + dy][1 + dx :][: self.width]

    def neighbours_of(self, x: int) -> Value:
        """The eight cells around column `x`, from the north-west to the south-east."""
        return Cat(self.north[x : x + 3], self.centre[x], self.centre[x + 2], self.south[x : x + 3])

    def column_sum(self, dx: int) -> Sum:
        """For each cell, the sum of the column that is `dx` to the east of it."""
        assert self.sums
        return Sum(*(bit[1 + dx :][: self.width] for bit in self.sums))
