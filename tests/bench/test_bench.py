"""That the rivals step rightly. How fast they do is for `systolife bench` to say."""

import json

import numpy as np
import pytest

from systolife import link
from systolife.bench import race as racing
from systolife.bench.rivals import compile_kernel, time_kernel
from systolife.cli.main import main
from systolife.golden.life import advance
from systolife.host.tools import find_tool
from systolife.spec.errors import CheckError
from systolife.spec.world import World


@pytest.mark.slow
def test_the_kernel_at_any_size_on_any_number_of_threads(tmp_path, rng):
    kernel = compile_kernel(tmp_path)
    for shape in [(64, 128), (8, 64), (37, 150), (3, 67), (1, 1), (40, 5), (16, 512)]:
        world = World(rng.random(shape) < 0.4)
        for threads, generations in [(1, 1), (1, 37), (2, 32), (3, 37)]:
            got = time_kernel(kernel, world, generations, threads, seconds=0).cells
            assert np.array_equal(got, advance(world, generations).cells), (shape, threads)


@pytest.mark.slow
def test_golly_and_the_kernel_are_in_the_race(rng):
    names = [m.name for m in racing.race(World(rng.random((40, 64)) < 0.4), 20, simulators=[])]
    assert names[:3] == ["golden", "bgolly", "C kernel, 1 core"]


def test_a_stepper_that_goes_wrong_fails_the_race(monkeypatch, rng):
    honest = racing._time_device

    def one_short(device, world, generations):
        return honest(device, world, generations - (device.backend == "amaranth"))

    monkeypatch.setattr(racing, "_time_device", one_short)
    with pytest.raises(CheckError, match="amaranth and the golden model"):
        racing.race(World(rng.random((8, 8)) < 0.5), 2, simulators=["amaranth"])


@pytest.mark.needs("iverilog", "verilator")
def test_the_command(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(link, "board_ports", list)
    monkeypatch.setattr(
        racing, "find_tool", lambda n: None if n in ("cc", "bgolly") else find_tool(n)
    )
    assert (
        main(["bench", "--size", "24x16", "-g", "5", "--json", "--plot", str(tmp_path / "p.svg")])
        == 0
    )
    printed = capsys.readouterr()
    result = json.loads(printed.out)
    assert [row["name"] for row in result["measured"]] == [
        "golden",
        "amaranth",
        "icarus",
        "verilator",
    ]
    assert all(0 < row["share_of_limit"] < 1 for row in result["computed"])
    assert "bgolly is not installed" in printed.err
    assert "verilator" in (tmp_path / "p.svg").read_text()


@pytest.mark.parametrize(("rule", "left_out"), [("tlife", "C kernel"), ("B02a/S", "bgolly")])
def test_only_those_that_can_run_the_rule_are_timed(rule, left_out, rng, caplog):
    caplog.set_level("INFO")
    world = World(rng.random((8, 8)) < 0.5, rule)
    names = [m.name for m in racing.race(world, 2, simulators=["amaranth"])]
    assert names[:2] == ["golden", "amaranth"]
    assert not any(name.startswith(left_out) for name in names)
    assert any(left_out in line and "left out" in line for line in caplog.messages)
