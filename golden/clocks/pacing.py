"""Which clocks are ticks in a paced engine."""

from collections import deque
from collections.abc import Mapping
from operator import add

from systolife.spec.config import EngineConfig
from systolife.spec.pacing import COST_BITS, MOST_CREDIT, Scale


class TokenBucket:
    """Counts in whole numbers what has changed, and what has been earned and spent.

    The rows between passes are of no generation, and yet they toggle. So the changes are not
    predicted: they are taken from the rows that the stages are seen to hold.
    """

    def __init__(self, config: EngineConfig) -> None:
        self._config, self._scale = config, Scale(config)
        self._masks = [(2**each.stop - 2**each.start, stage) for each, stage in config.watched]
        self._changed = [0] * len(self._masks)
        self.reset()

    def reset(self) -> None:
        self.allowance, self.tick = self._scale.default_allowance, False
        self._ticks = deque([False] * (1 + self._config.ram_latency))
        # For each group, and then for each counter of the tree: all the pulses that it has given.
        self._given = [[*self._changed]]  # the groups' registers have no reset
        for _ in range(self._scale.levels):
            self._given.append([0] * len(self._given[-1][::2]))
        self._pulses = self._income = self._outgo = self._credit = self._earned = self._spent = 0

    def clock(self, changes: Mapping[int, int]) -> None:
        """`changes` has, for each watched stage, the columns in which its two rows differ."""
        scale, given = self._scale, self._given
        tick = self._credit >= 0
        self._credit += (self._earned and self._credit < MOST_CREDIT) - self._spent
        self._earned, self._income = divmod(self._income + self.allowance + 1, 2**scale.bits)
        pulses, self._pulses = given[-1][0] - self._pulses, given[-1][0]
        self._spent, self._outgo = divmod(self._outgo + pulses * scale.cost, 2**COST_BITS)
        for level in reversed(range(scale.levels)):
            below = given[level]
            given[level + 1] = [sum(below[n : n + 2]) // 2 for n in range(0, len(below), 2)]
        self._ticks.append(self.tick)
        moves = self._ticks.popleft()
        self._changed = [moves and bool(changes[stage] & mask) for mask, stage in self._masks]
        given[0] = [*map(add, given[0], self._changed)]
        self.tick = tick
