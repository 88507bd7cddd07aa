"""Compares the simulated signals with the prediction, and explains the first difference."""

from collections import defaultdict, deque
from pathlib import Path
from typing import Any, NamedTuple

from vcd import VCDWriter

from systolife.golden.clocks import Bits
from systolife.host.files import replacing
from systolife.sim.benches.lockstep.setup import LockstepSetup

_CLOCKS_KEPT = 2000
_ROWS = ("stage_", "read_data", "write_data")


class Mismatch(AssertionError):
    pass


class _Wire(NamedTuple):
    name: str
    offset: int
    label: str
    handle: Any
    width: int
    is_port: bool


class Monitor:
    def __init__(self, dut: Any, setup: LockstepSetup, scenario: str, seed: int) -> None:
        self._seed, self._waveform = seed, setup.evidence / f"mismatch-{scenario}.vcd"
        self._wires: list[_Wire] = []
        for name, offset, path in setup.probes:
            handle = dut
            for part in path:
                handle = handle[part]
            twins = sum(wire.name == name for wire in self._wires)
            label = f"{name}_of_span_{twins}" if twins else name
            self._wires.append(_Wire(name, offset, label, handle, len(handle), path == (name,)))
        self._history: deque[tuple[int, list[str | None], dict[str, Bits]]]
        self._history = deque(maxlen=_CLOCKS_KEPT)

    def compare(self, clock: int, expected: dict[str, Bits]) -> dict[str, int]:
        """Check one clock, and return the values of the ports. No port may ever be X or Z."""
        texts = [
            str(wire.handle.value) if wire.is_port or wire.name in expected else None
            for wire in self._wires
        ]
        self._history.append((clock, texts, expected))
        ports = {}
        for wire, text in zip(self._wires, texts, strict=True):
            if text is None:
                continue
            bits = expected.get(wire.name, Bits(0, care=0))
            care = bits.care >> wire.offset & 2**wire.width - 1
            try:
                value, unknown = int(text, 2), 0
            except ValueError:
                value = int("".join("1" if c == "1" else "0" for c in text), 2)
                unknown = int("".join("0" if c in "01" else "1" for c in text), 2)
            wrong = (value ^ bits.value >> wire.offset) & care
            wrong |= unknown if wire.is_port else unknown & care
            if wrong:
                raise Mismatch(self._explain(clock, wire, text, bits, wrong))
            if wire.is_port:
                ports[wire.name] = value
        return ports

    def changes(self) -> dict[int, int]:
        """For each stage that a pacer watches, the columns in which its two rows differ."""
        found: dict[int, int] = defaultdict(int)
        for wire in self._wires:
            if wire.name.startswith(("north_", "centre_")):
                found[int(wire.name.partition("_")[2])] ^= int(wire.handle.value)
        return found

    def _explain(self, clock: int, wire: _Wire, text: str, bits: Bits, wrong: int) -> str:
        bit = (wrong & -wrong).bit_length() - 1
        if wire.name.startswith(_ROWS):
            column = wire.offset + bit
            row = "exterior row" if bits.row is None else f"row {bits.row}"
            of = "" if bits.generation is None else f" of generation {bits.generation}"
            what = (
                f"{wire.name.replace('_', ' ')}, {row}{of}, column {column}: "
                f"expected {bits.value >> column & 1}, got {text[-1 - bit]}"
            )
        else:
            got = int(text, 2) if set(text) <= set("01") else text
            wanted = bits.value >> wire.offset & 2**wire.width - 1 if bits.care else "no X or Z"
            what = f"{wire.label}: expected {wanted}, got {got}"
        return f"clock {clock}, {what}; seed {self._seed}; waveform {self._write_waveform()}"

    def _write_waveform(self) -> Path:
        """The last clocks, each signal beside its prediction, and x where there is none."""
        path = self._waveform
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("w") as file:
            with VCDWriter(file, timescale="1 ns") as vcd:
                counter = vcd.register_var("bench", "clock", "integer")
                mismatch = vcd.register_var("check", "mismatch", "wire", 1)
                traces = [
                    [vcd.register_var(side, w.label, "wire", w.width) for side in ("rtl", "golden")]
                    for w in self._wires
                ]
                for clock, texts, expected in self._history:
                    vcd.change(counter, clock, clock)
                    vcd.change(mismatch, clock, clock == self._history[-1][0])
                    for wire, text, (rtl, golden) in zip(self._wires, texts, traces, strict=True):
                        bits = expected.get(wire.name)
                        vcd.change(rtl, clock, (text or "x").lower())
                        mask = 2**wire.width - 1
                        vcd.change(golden, clock, bits.value >> wire.offset & mask if bits else "x")
                vcd.flush(self._history[-1][0] + 1)
        return path
