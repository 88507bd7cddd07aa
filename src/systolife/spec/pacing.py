"""The numbers of a paced engine. docs/power.md has the method."""

from __future__ import annotations

from math import ceil

from systolife.spec.config import EngineConfig

ALLOWANCE_BITS = 24
COST_BITS = 6
CREDIT_BITS = 6
MOST_CREDIT = 4
"""Tokens that a quiet world can save. A power of two."""


class Scale:
    """How the meter's pulses and the allowance are turned into tokens.

    Attributes
    ----------
    levels
        Of the meter's tree. A pulse stands for `2 ** levels` groups that changed.
    bits
        A token is `2 ** bits` mA for one clock, which is at least what a pulse stands for.
    cost
        Of a pulse, in parts of `2 ** COST_BITS` to a token, rounded up.
    most_allowance
        With this the engine never stalls.
    overshoot
        The ticks that a world can have between its first change and the stall that this causes.
    """

    def __init__(self, config: EngineConfig) -> None:
        assert config.pacing
        groups = len(config.watched)
        self.levels = (groups - 1).bit_length()
        pulse_ma = config.pacing.busy_ma * 2**self.levels / groups
        self.bits = ceil(pulse_ma).bit_length()
        self.cost = ceil(pulse_ma * 2 ** (COST_BITS - self.bits))
        self.most_allowance = 2**self.bits - 1
        self.default_allowance = min(config.pacing.allowance_ma, self.most_allowance)
        # The way to the array, a stage, and the way back. Half a tick waits in each level.
        self.overshoot = config.ram_latency + config.stage_latency + 5 + 1.5 * self.levels
        self.burst = (MOST_CREDIT + 2) * 2**self.bits + self.overshoot * config.pacing.busy_ma
        """The most by which any stretch of time passes its allowance, in mA for one clock."""
