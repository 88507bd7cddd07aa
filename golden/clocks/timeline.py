"""A calendar of signal values."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from systolife.spec.commands import Command

Process = Iterator[None]
"""Runs once on each clock, up to its next `yield`, and books values for later clocks."""


class Bits(NamedTuple):
    """A value, of which only the bits in `care` are predicted."""

    value: int
    care: int = -1
    row: int | None = None
    generation: int | None = None


@dataclass
class Inputs:
    """What the host drives on one clock. None stands for `valid` low."""

    command: Command | None = None
    word: int | None = None
    out_ready: bool = False
    reset: bool = False


class Timeline:
    """A step's schedule counts ticks. Unless the engine is paced, every clock is one.

    Attributes
    ----------
    ticks
        How many there have been before this clock. It is the number of this one, or of the next.
    """

    def __init__(self) -> None:
        self.now = self.ticks = 0
        self.ticking = True
        self.inputs = Inputs()
        self.levels: dict[str, int] = {}
        self._changes: dict[int, dict[str, int]] = defaultdict(dict)
        self._moments: dict[int, dict[str, Bits]] = defaultdict(dict)
        self._due: dict[int, list[tuple[Callable[[int], None], bool]]] = defaultdict(list)

    def hold(self, clock: int, **levels: int) -> None:
        """From `clock` on."""
        self._changes[clock] |= levels

    def book(self, clock: int, **values: Bits) -> None:
        """On `clock` alone."""
        self._moments[clock] |= values

    def until(self, clock: int) -> Process:
        while self.now < clock:
            yield

    def on_tick(self, number: int, book: Callable[[int], None], *, stalled: bool = False) -> None:
        """Call `book` with that tick's clock. If `stalled`, also with each that waits for it."""
        self._due[number].append((book, stalled))

    def until_tick(self, number: int) -> Process:
        while not (self.ticking and self.ticks >= number):
            yield

    def book_what_is_due(self) -> None:
        for book, stalled in self._due[self.ticks]:
            if self.ticking or stalled:
                book(self.now)

    def booked(self) -> dict[str, Bits]:
        return self._moments[self.now]

    def advance(self) -> None:
        self._moments.pop(self.now, None)
        self.now += 1
        if self.ticking:
            self._due.pop(self.ticks, None)
            self.ticks += 1
        self.levels |= self._changes.pop(self.now, {})

    def forget(self, *, but_next: tuple[str, ...]) -> None:
        """Drop the future, except these names on the next clock."""
        kept = {
            name: bits for name, bits in self._moments[self.now + 1].items() if name in but_next
        }
        self._changes.clear()
        self._moments.clear()
        self._due.clear()
        self.book(self.now + 1, **kept)
