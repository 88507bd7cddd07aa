"""Pipeline registers, their copies for each span of columns, and a timer.

A paced engine moves only on the clocks that are a `tick`. An engine that is not paced has no such
signal, and gives None in its place.
"""

from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise
from typing import Any

from amaranth import Cat, Const, Module, Mux, Signal, Value, signed
from amaranth.hdl import ValueLike

from systolife.rtl.lib.luts import across, lut, named
from systolife.spec.config import EngineConfig

COPY_ATTRIBUTE = "systolife_copy"
"""Marks registers that are duplicates on purpose, so that a synthesis script can keep them."""
NO_INIT_ATTRIBUTE = "systolife_no_init"
"""Marks a register that on a board may start with any value, as it is reset before it matters."""


def tick_of(interface: Any) -> Value | None:
    return getattr(interface, "tick", None)


def on(m: Module, tick: Value | None) -> AbstractContextManager[None]:
    """Like `m.If(tick)`."""
    return nullcontext() if tick is None else m.If(tick)


def pulse(value: Value, tick: Value | None) -> Value:
    """`value` on a tick, and zero between ticks."""
    return value if tick is None else Mux(tick, value, 0)


def delayed(
    m: Module,
    value: Value,
    clocks: int = 1,
    *,
    name: str,
    reset: bool = False,
    tick: Value | None = None,
) -> Value:
    """`value` as it was `clocks` ago. Data needs no reset, and is faster and smaller without.

    Several bits of `tick` are copies of one. Each enables its share of the register.
    """
    for age in range(1, clocks + 1):
        register = Signal(value.shape(), name=f"{name}_{age}", reset_less=not reset)
        assign(m, register, value, tick)
        value = register
    return value


def assign(m: Module, register: Signal, value: Value, tick: Value | None) -> None:
    if tick is None:
        m.d.sync += register.eq(value)
        return
    if len(tick) > 1:
        value = named(m, f"{register.name}_next", value)
    cuts = [len(register) * n // len(tick) for n in range(len(tick) + 1)]
    for n, (low, high) in enumerate(pairwise(cuts)):
        if low < high:
            with m.If(tick[n]):
                m.d.sync += register[low:high].eq(value[low:high])


def copy_of(
    m: Module, value: Value, *, name: str, init: int = 0, tick: Value | None = None
) -> Signal:
    """`value` one clock later, in a register that can be placed beside those that use it."""
    attrs = {COPY_ATTRIBUTE: "1"}
    register = Signal(value.shape(), name=name, init=init, reset_less=True, attrs=attrs)
    assign(m, register, value, tick)
    return register


def copies(
    m: Module,
    config: EngineConfig,
    bit: Value,
    *,
    name: str,
    init: int = 0,
    tick: Value | None = None,
) -> Value:
    """One clock later, a bit for each span. `bit` is one for them all, or already one for each."""
    bits = bit.replicate(len(config.spans)) if len(bit) == 1 else bit
    ticks = [None] * len(bits) if tick is None else nearest(tick, len(bits))
    # Yosys would merge equal bits of one register, even of one that it is told to keep.
    return Cat(
        copy_of(m, bits[n], name=f"{name}_{n}", init=init, tick=ticks[n]) for n in range(len(bits))
    )


def nearest(bits: Value, count: int) -> list[Any]:
    """`bits` are copies along a row. For each of `count` places along it, the one that is there."""
    return [bits[n * len(bits) // count] for n in range(count)]


def widened(config: EngineConfig, bits: Value) -> Value:
    """Each span's bit, in all of its columns."""
    each = zip(bits, config.spans, strict=True)
    return Cat(across(bit, columns.stop - columns.start) for bit, columns in each)


def spread(m: Module, config: EngineConfig, setting: Value, *, name: str) -> Value:
    """A bit that is steady during a step, in every column. With spans it is a clock late."""
    if config.span is None:
        return across(lut(m, name, setting), config.width)
    return widened(config, copies(m, config, setting, name=name))


def blanked(config: EngineConfig, row: Value, blank: Value) -> Value:
    """`row`, with zeros in the spans whose bit of `blank` is high.

    Before a register this costs no LUT: it becomes the flip-flops' synchronous reset.
    """
    return Cat(Mux(blank[n], 0, row[columns]) for n, columns in enumerate(config.spans))


def gated(config: EngineConfig, row: Value, enable: Value) -> Value:
    """`row`, with zeros in the spans whose bit of `enable` is low."""
    return Cat(Mux(enable[n], row[columns], 0) for n, columns in enumerate(config.spans))


def timer(
    m: Module, restart: Value, clocks_less_two: ValueLike, *, name: str, tick: Value | None = None
) -> Value:
    """High from so many clocks after the last one with `restart`.

    It counts up from below zero, so that the result is the sign bit, with no comparison behind it.
    """
    start = Value.cast(clocks_less_two)
    count = Signal(signed(len(start) + (not start.shape().signed)), name=name)
    with on(m, tick):
        with m.If(restart):
            m.d.sync += count.eq(~(start | Const(0, count.shape())))
        with m.Elif(count[-1]):
            m.d.sync += count.eq(count + 1)
    return ~count[-1]
