"""The cell as the rule states it. Read it beside `step` in golden/life.py."""

from typing import Any

from amaranth import Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from systolife.rtl.cells.neighbourhood import Neighbourhood, Register


class PlainCell(wiring.Component):
    """One cell's next state, with no delay. Bit n of `birth` or `survival` is for n neighbours."""

    alive: Signal
    neighbours: Signal
    birth: Signal
    survival: Signal
    next_state: Signal

    def __init__(self) -> None:
        inputs = {"alive": In(1), "neighbours": In(8), "birth": In(9), "survival": In(9)}
        super().__init__({**inputs, "next_state": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = Signal(range(9))
        born = Signal()
        survives = Signal()
        m.d.comb += [
            count.eq(sum(self.neighbours)),  # adds up the eight bits
            born.eq(~self.alive & self.birth.bit_select(count, 1)),
            survives.eq(self.alive & self.survival.bit_select(count, 1)),
            self.next_state.eq(born | survives),
        ]
        return m


class TableCell(wiring.Component):
    """The same for a rule that no count decides. Bit n of `table` is for neighbourhood n."""

    alive: Signal
    neighbours: Signal
    table: Signal
    next_state: Signal

    def __init__(self) -> None:
        inputs = {"alive": In(1), "neighbours": In(8), "table": In(512)}
        super().__init__({**inputs, "next_state": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        index = Signal(9)  # the north-west cell is its highest bit
        m.d.comb += [
            index.eq(Cat(self.neighbours[:4], self.alive, self.neighbours[4:])[::-1]),
            self.next_state.eq(self.table.bit_select(index, 1)),
        ]
        return m


class PlainRow:
    """One of those cells in each column. `rule` has the values for its further inputs."""

    uses_column_sums = False

    def __init__(self, cell: type[PlainCell | TableCell], **rule: Value | int) -> None:
        self._cell, self._rule = cell, rule

    def next_row(self, m: Module, around: Neighbourhood, register: Register) -> Value:
        cells = [self._cell() for _ in range(around.width)]
        for x, cell in enumerate(cells):
            m.submodules[f"cell_{x}"] = cell
            m.d.comb += [
                cell.alive.eq(around.alive[x]),
                cell.neighbours.eq(around.neighbours_of(x)),
                *(getattr(cell, name).eq(value) for name, value in self._rule.items()),
            ]
        return register(Cat(cell.next_state for cell in cells), name="next_row")
