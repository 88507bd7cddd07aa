"""Our own placer, between nextpnr's packer and its router, on each family."""

import hashlib
import json
import re
from collections import Counter
from itertools import permutations, product

import pytest
from amaranth import Signal

from systolife.boards import placer
from systolife.boards.build import build
from systolife.boards.flow.report import is_not_converging
from systolife.boards.placer.cells import Cell, Packed
from systolife.spec.errors import CheckError, InputError
from tests.boards.tiny import FAMILIES, Tiny, tiny

pytestmark = pytest.mark.xdist_group("placer")

PINS = ["I0", "I1", "I2", "I3"]


def own(board, top=Tiny, **changes):
    return build(tiny(board, top, own_placer=True, **changes))


def routed(built):
    return Packed(json.loads((built.layout.folder / "routed.json").read_text())["modules"]["top"])


def truth_table(lut, names):
    """What a LUT gives for each value of its inputs, taken in the order of their nets' names."""
    inputs = {names[lut.net(pin)]: n for n, pin in enumerate(PINS) if lut.net(pin) is not None}
    unused = sum(1 << n for n, pin in enumerate(PINS) if lut.net(pin) is None)  # they float high
    rows = (
        unused + sum(bit << inputs[name] for name, bit in zip(sorted(inputs), bits, strict=True))
        for bits in product((0, 1), repeat=len(inputs))
    )
    return sorted(inputs), [int(lut.parameter("INIT"), 2) >> row & 1 for row in rows]


@pytest.mark.parametrize("board", FAMILIES)
def test_its_estimate_is_near_what_nextpnr_finds(board):
    built = own(board)
    log = (built.layout.folder / "placer.log").read_text()
    estimate = float(re.search(r"may reach ([\d.]+) MHz", log)[1])
    assert built.fields()["fmax_mhz"] == pytest.approx(estimate, rel=0.25)
    assert built.fields()["clocks"].keys() == {"link", "sync"}


def test_a_placement_is_the_same_on_every_machine_until_the_version_changes():
    places = sorted(
        (cell.name, cell.entry["attributes"]["NEXTPNR_BEL"])
        for cell in routed(own("tangnano9k")).of_type("LUT", "DFF", "SDP")
    )
    digest = hashlib.sha256(json.dumps(places).encode()).hexdigest()[:12]
    assert (placer.VERSION, digest) == (4, "d717df42ba4a")


def test_gowins_pads_are_where_nextpnr_would_put_them():
    ours, theirs = (
        {cell.name: cell.entry["attributes"] for cell in routed(built).of_type("IBUF", "TBUF")}
        for built in (own("tangnano9k"), build(tiny("tangnano9k")))
    )
    assert len(ours) == 6
    for attributes in (*ours.values(), *theirs.values()):
        del attributes["BEL_STRENGTH"]
    assert ours == theirs


def ecp5_settings(built):
    """All but those of the slices, and without what depends on a RAM's place."""
    text = (built.layout.folder / "top.config").read_text()
    # Each kind of control input can be tied only high, though Trellis writes some of that as 0.
    text = re.sub(r"CIB\.J(?:CE|LSR|CLK)\dMUX \d", "a control is tied", text)
    lines = re.findall(r"^(?:enum|word): (?!SLICE|LSR\d|CLK\d).*", text, re.MULTILINE)
    return Counter(re.sub(r"EBR\d|CIB\.J\w+", "RAM", line) for line in lines)


def ice40_settings(built):
    """Those of the global clock wires. `verify bitstream` runs the rest."""
    text = (built.layout.folder / "top.asc").read_text()
    return sorted(re.findall(r"^\.extra_bit.*", text, re.MULTILINE))


def gowin_settings(built):
    """The parameters of all but the LUTs, and which of their inputs are constant."""
    netlist = routed(built)
    constants = {netlist.nets[name]: name for name in ("$PACKER_GND", "$PACKER_VCC")}
    return {
        cell.name.removeprefix("~"): (  # the placer renames some ALUs
            cell.entry["parameters"],
            {port: constants.get(net, "a signal") for port, net in cell.ports("input").items()},
        )
        for cell in netlist.cells
        if not cell.type.startswith(("LUT", "BLOCKER"))
    }


@pytest.mark.parametrize(
    ("board", "settings"),
    [("ulx3s-12f", ecp5_settings), ("icebreaker", ice40_settings), ("tangnano9k", gowin_settings)],
)
def test_no_setting_is_lost_between_the_two_runs_of_nextpnr(board, settings):
    ours = settings(own(board))
    assert ours
    assert ours == settings(build(tiny(board)))


def test_gowins_luts_keep_their_functions_on_other_pins():
    netlists = [routed(built) for built in (own("tangnano9k"), build(tiny("tangnano9k")))]
    tables, first_pins = [], []
    for netlist in netlists:
        names = {net: name for name, net in netlist.nets.items()}
        luts = [lut for lut in netlist.of_type("LUT") if not lut.name.endswith("_buffer")]
        tables.append({lut.name: truth_table(lut, names) for lut in luts})
        first_pins.append([names.get(lut.net("I0")) for lut in luts])
    assert tables[0] == tables[1]
    assert first_pins[0] != first_pins[1]


@pytest.mark.parametrize("used", [(0, 1, 2, 3), (1, 3)])
def test_any_order_of_inputs_keeps_the_function(used):
    names = {10 + n: f"net {n}" for n in range(4)}
    table = 0x017E if len(used) == 4 else 0x0300 | 0x3000  # the second is I3 and not I1

    def lut():
        connections = {pin: [10 + n] if n in used else [] for n, pin in enumerate(PINS)}
        parameters = {"INIT": f"{table:016b}"}
        return Cell(
            "lut", {"connections": connections, "parameters": parameters, "port_directions": {}}
        )

    for order in permutations(range(4), len(used)):
        moved = lut()
        moved.reorder(PINS, dict(zip(used, order, strict=True)))
        assert [moved.net(PINS[n]) for n in order] == [10 + n for n in used]
        assert truth_table(moved, names) == truth_table(lut(), names)


def test_flip_flops_that_cannot_share_tiles_run_out_of_room():
    class ManyEnables(Tiny):
        """A tile has one clock enable, and there are 660 tiles."""

        def add_system(self, m, platform):
            pins = super().add_system(m, platform)
            last = pins.rx
            for n in range(700):
                following = Signal(name=f"link_{n}", reset_less=True)
                with m.If(last):
                    m.d.sync += following.eq(pins.rx)
                last = following
            m.d.comb += pins.traffic.eq(last)
            return pins

    with pytest.raises(InputError, match="the placer ran out of logic sites"):
        own("icebreaker", ManyEnables)


def test_an_impossible_clock_ends_with_the_clock_that_was_reached():
    with pytest.raises(CheckError, match=r"but the logic allows \d+.*should pass"):
        own("icebreaker", mhz=250)


def test_a_router_that_does_not_converge_is_noticed():
    def row(arcs):
        return f"Info:       1000 | {arcs // 4:8} {arcs - arcs // 4:10} |  500   500 |   12|\n"

    first_try = row(1000) + row(100_000)
    rerouting = first_try + "Info:     61 arcs ripped up due to negative slack WNS=-0.27ns.\n"
    assert not is_not_converging(first_try + row(900_000))
    assert not is_not_converging(rerouting)
    assert not is_not_converging(rerouting + row(200_000))
    assert is_not_converging(rerouting + row(200_000) + row(220_000))
