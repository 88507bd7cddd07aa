"""Logic in the shape of four-input LUTs. Values are rows, so each line is W gates side by side."""

from collections.abc import Sequence

from amaranth import Module, Mux, Signal, Value


def lut(m: Module, name: str, value: Value) -> Signal:
    """Name a function of four inputs or fewer, and have synthesis keep it as one LUT a cell."""
    signal = Signal(len(value), name=name, attrs={"keep": "1"})
    m.d.comb += signal.eq(value)
    return signal


def named(m: Module, name: str, value: Value) -> Signal:
    """For a value that is cut up: Amaranth would build all of it again for each piece."""
    signal = Signal(len(value), name=name)
    m.d.comb += signal.eq(value)
    return signal


def choose(select: Value, if_set: Value, if_clear: Value) -> Value:
    return select & if_set | ~select & if_clear


def across(bit: Value, width: int) -> Value:
    """`bit` in every column."""
    return Mux(bit, 2**width - 1, 0)


def pick(m: Module, name: str, low: Value, high: Value, of: Sequence[Value]) -> Value:
    """One of four in two LUTs: the first makes the lower choice, or else passes `low` on."""
    half = lut(m, f"{name}_half", choose(high, low, choose(low, of[1], of[0])))
    return lut(m, name, choose(high, choose(half, of[3], of[2]), half))
