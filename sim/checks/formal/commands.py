"""The engine's side towards the host, under any commands, stalls and resets, for all time.

Its chief result is the `promises` of the dispatcher, loader and unloader to the rest of the engine.
The proof in `passes` starts from those.
"""

from collections.abc import Iterator

from amaranth import Module, ResetSignal, Signal, Value

from systolife.rtl.engine import Engine
from systolife.rtl.ram import Ram, RamShape
from systolife.sim.checks.formal.claims import Claims
from systolife.spec.commands import OP_BITS, Op
from systolife.spec.config import EngineConfig

VALUE_BITS = 3
"""A STEP asks for 0 to 7 generations. A RUN makes any number."""


def promises(claims: Claims, engine: Engine, row: Value) -> Iterator[tuple[str, Value, Value]]:
    """Each one's name, when it applies, and what then holds. `row` stands for every row."""
    m, loader, write, orders = claims.m, engine.loader, engine.loader.write, engine.dispatcher
    stepping = engine.busy | ~engine.sequencer.schedule.idle
    begins = orders.step.start | orders.load.open | loader.commit
    writing = write.enable | claims.past(write.enable & ~ResetSignal(), "was_writing")
    height = engine.world_settings.control.pending.height

    arrived = Signal(engine.config.words)
    with m.If(begins):
        m.d.sync += arrived.eq(0)
    with m.Elif(write.enable & (write.row == row)):
        m.d.sync += arrived.eq(arrived | write.words)

    swapping = loader.commit | claims.past(loader.commit, "was_committing")
    meddling = begins | orders.settings.set | write.enable | engine.reading
    yield "nothing_disturbs_a_step", stepping, ~meddling
    yield "a_step_has_a_world", orders.step.start, engine.loaded & ~swapping & ~engine.reading
    yield "words_are_written_only_so", write.words.any(), write.enable
    yield "a_write_lands_first", writing, ~begins
    yield "a_world_fits", loader.commit, (height >= 1) & (height <= engine.config.height)
    yield "a_world_has_every_row", loader.commit & (row < height), arrived.all()
    read = engine.unloader.read
    in_world = read.row < engine.settings.height
    yield "a_read_has_a_steady_world", engine.reading, engine.loaded & in_world & ~swapping
    yield (
        "settings_are_for_a_load",
        orders.settings.open | orders.load.open,
        (orders.settings.open & orders.load.open),
    )
    yield (
        "a_read_is_of_the_front_bank",
        read.enable | engine.reading,
        (read.enable & engine.reading & (read.bank == read.front)),
    )


def any_row(claims: Claims, config: EngineConfig) -> Value:
    row: Value = claims.any_constant(range(config.height), "row")
    return row


def never_collides(claims: Claims, name: str, ram: Ram, reads: Value) -> None:
    apart = ram.read_address != ram.write_address
    both = reads & ram.write_lanes.any()
    claims.always(f"{name}_is_never_read_where_it_is_written", apart, when=both)


def commands_bench(config: EngineConfig) -> Module:
    m = Module()
    claims = Claims(m)
    rams = []

    def noted_ram(shape: RamShape) -> Ram:
        rams.append(Ram(shape))
        return rams[-1]

    m.submodules.engine = engine = Engine(config, ram=noted_ram)
    _free_host(claims, engine)
    for name, when, holds in promises(claims, engine, any_row(claims, config)):
        claims.always(name, holds, when=when)
        claims.cover(f"{name}_applies", when)

    (rows_received,) = (ram for ram in rams if ram not in engine.banks.rams)
    never_collides(claims, "the_list_of_rows", rows_received, rows_received.read_enable)
    claims.handshake("out", engine.o, reset=ResetSignal())
    command, op, step = engine.command, engine.command.payload.op, engine.sequencer.step
    claims.always("ready_answers_a_command", command.valid, when=command.ready)

    steps = command.ready & (engine.refusal == 0) & op.matches(Op.STEP, Op.RUN, Op.SETTLE)
    started = claims.past(step.start & ~ResetSignal(), "started")
    claims.always("each_accepted_step_starts_once", steps == started)
    claims.always("only_a_run_is_endless", step.endless == (op == Op.RUN), when=step.start)
    stops = command.valid & op.matches(Op.STOP, Op.LOAD, Op.SOW)
    claims.always("only_a_stop_or_load_stops", stops, when=step.stop)
    return m


def _free_host(claims: Claims, engine: Engine) -> None:
    """It keeps the handshake rules. Numbers are narrow, but reach past what is allowed."""
    m, config, command = claims.m, engine.config, engine.command
    settings = command.payload.settings
    free = {
        "op": (command.payload.op, OP_BITS),
        "value": (command.payload.value, VALUE_BITS),
        "width": (settings.width, config.width.bit_length()),
        "height": (settings.height, (config.height + 1).bit_length()),
        "torus": (settings.torus, 1),
        "valid": (command.valid, 1),
    }
    for name, (field, bits) in free.items():
        held = Signal(bits, name=f"command_{name}")
        with m.If(~command.valid | command.ready):
            m.d.sync += held.eq(claims.any_sequence(bits, f"next_{name}"))
        m.d.comb += field.eq(held)
    m.d.comb += [
        engine.i.valid.eq(claims.any_sequence(1, "word_valid")),
        engine.i.payload.eq(claims.any_sequence(config.word_bits, "word")),
        engine.o.ready.eq(claims.any_sequence(1, "out_ready")),
    ]
    if config.rule:
        m.d.comb += [
            settings.birth.eq(config.rule.masks[0]),
            settings.survival.eq(config.rule.masks[1]),
        ]
