"""Whole designs on every family, and the real programmer."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from systolife.boards.catalog import boards, design
from systolife.host.tools import require_tool
from systolife.sim.virtual.server import emulate
from tests.boards.tiny import FAMILIES
from tests.cli.invoke import systolife

pytestmark = pytest.mark.slow

# An oscillator that is divided and off the PLL's pad; one that is differential; and a GW2A.
ONE_NEW_OF_EACH_FAMILY = {"fomu-pvt": ["--uart", "E4,D5"], "versa-ecp5": [], "tangnano20k": []}


def test_the_icebreakers_default_builds_with_its_recorded_seed():
    code, out, err = systolife("build", "icebreaker", "--json")
    assert code == 0, err
    fields = json.loads(out)
    assert fields["fmax_mhz"] >= fields["clock_mhz"]
    assert fields["width"] * 16 < fields["luts"] <= 5280


@pytest.mark.parametrize("board", FAMILIES[1:])
def test_a_narrow_design_builds_on_the_other_families(board):
    narrow = ["--preset", "fast", "--size", "32x512", "--stages", 2, "--mhz", 54]
    code, out, err = systolife("build", board, *narrow, "--json")
    assert code == 0, err
    fields = json.loads(out)
    assert all(clock["fmax_mhz"] >= clock["mhz"] for clock in fields["clocks"].values())
    assert fields["brams"] * boards()[board].chip.bram_bits >= 2 * 32 * 512
    assert Path(fields["bitstream"]).stat().st_size > 10_000


@pytest.mark.parametrize(("board", "options"), ONE_NEW_OF_EACH_FAMILY.items())
def test_a_worked_out_preset_builds(board, options):
    code, out, err = systolife("build", board, *options, "--json")
    assert code == 0, err
    fields = json.loads(out)
    assert all(clock["fmax_mhz"] >= clock["mhz"] for clock in fields["clocks"].values())
    assert fields["adjusted"] is None and f"{fields['supply_ma']} mA is assumed" in err
    code, _, err = systolife("verify", "routed", board, *options)
    assert code == 0, err


def test_a_worked_out_preset_that_does_not_fit_is_lowered():
    code, out, err = systolife("build", "blackice", "--stages", 2, "--json")
    assert code == 0, err
    fields = json.loads(out)
    assert fields["stages"] == 2 and fields["luts"] <= 3520
    assert fields["adjusted"] == {"width": {"from": 56, "to": fields["width"]}}


@pytest.mark.parametrize(("board", "options"), ONE_NEW_OF_EACH_FAMILY.items())
def test_a_derived_boards_netlist_is_right(board, options):
    code, out, err = systolife("verify", "netlist", board, *options, "--json")
    assert code == 0, err
    assert json.loads(out)["netlists"][board]["worlds_compared"] > 0


@pytest.mark.parametrize("board", ONE_NEW_OF_EACH_FAMILY)
def test_a_derived_board_passes_its_self_test_as_a_virtual_one(board):
    with emulate(design(board).system) as virtual:
        code, out, err = systolife("selftest", "--port", virtual.port, "--json")
    assert code == 0, err
    assert json.loads(out).items() >= {"board": board, "passed": True}.items()


def test_a_clock_that_is_missed_gives_exit_1():
    narrow = ["--preset", "fast", "--size", "16x32", "--stages", 1, "--mhz", 250]
    code, out, err = systolife("build", "icebreaker", *narrow, "--json")
    assert (code, out) == (1, "")
    assert re.search(r"--mhz [\d.]+ should pass", err)


def complaint(command):
    """What the programmer says when it is sent to a cable that does not exist."""
    nowhere = ["--vid", "0xffff", "--pid", "0xffff"]
    done = subprocess.run([*command, *nowhere], capture_output=True, text=True, timeout=60)
    assert done.returncode != 0
    return done.stdout + done.stderr


@pytest.mark.parametrize("persist", [[], ["--persist"]])
@pytest.mark.parametrize("board", boards())
def test_openfpgaloader_accepts_the_command(board, persist, tmp_path, monkeypatch):
    # With no bitstream either, a board that happens to be attached is safe.
    monkeypatch.setenv("SYSTOLIFE_CACHE", str(tmp_path))
    require_tool("openFPGALoader", "run `make test-all`")
    _, out, _ = systolife("flash", board, "--size", "16x16", "--dry-run", *persist)
    no_cable = "unable to open ftdi device"
    assert out
    for command in map(shlex.split, out.splitlines()):
        assert no_cable in complaint(command)
        # It does not get as far as the cable with a wrong flag or board.
        assert no_cable not in complaint([*command, "--write-nothing"])
        assert no_cable not in complaint([*command[:2], "no-such-board", *command[3:]])
