"""How the derived boards are flashed, with mock programmers. Nothing is built."""

import json
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from serial.tools.list_ports_common import ListPortInfo

from systolife import link
from systolife.boards import flash
from systolife.boards.catalog import find_board
from systolife.cli.commands import build as build_command
from tests.cli.invoke import systolife


def commands(name, persist):
    board = find_board(name)
    tool = Path(flash.programmers(board)[0])
    return [
        shlex.join(words) for words in flash.commands(board, Path("top"), tool, persist=persist)
    ]


@pytest.mark.parametrize("persist", [False, True])
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("fomu-pvt", "dfu-util -d 1209:5bf0 -a 0 -D top"),
        ("fomu-hacker", "dfu-util -d 1209:5bf0 -a 0 -D top"),
        ("icebreaker-bitsy", "dfu-util -d 1d50:6146 -a 0 -R -D top"),
        ("logicbone-85f", "dfu-util -d 1d50:615d -a 0 -R -D top"),
        ("orangecrab-r0-1", "dfu-util -d 1209:5af0 -a 0 -D top"),
        ("orangecrab-r0-2-85f", "dfu-util -d 1209:5af0 -a 0 -D top"),
        ("tinyfpga-bx", "tinyprog -p top"),
    ],
)
def test_a_board_with_a_bootloader_is_written_only_through_it(name, command, persist):
    assert commands(name, persist) == [command]


def test_any_ecp5s_flash_is_read_before_it_is_written():
    assert commands("colorlight-5a75b-r7-0", persist=True) == [
        "openFPGALoader --cable ft232 --write-sram top",
        "openFPGALoader --cable ft232 --dump-flash --file-size 4096 top.flash-header.bin",
        "openFPGALoader --cable ft232 --write-flash --verify top",
    ]


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """What the programmers were run with."""
    record = tmp_path / "calls"
    record.touch()
    for name in ("openFPGALoader", "dfu-util"):
        (tmp_path / name).write_text(
            f"#!{sys.executable}\nimport sys\nprint(*sys.argv[1:], file=open({str(record)!r}, 'a'))"
        )
        (tmp_path / name).chmod(0o755)

    def built(chosen, args):
        return SimpleNamespace(design=chosen, bitstream=tmp_path / "top.bit"), chosen.fields()

    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("serial.tools.list_ports.comports", list)
    monkeypatch.setattr(build_command, "build_with_progress", built)
    return lambda: record.read_text().splitlines()


def test_with_an_adapter_and_no_port_it_programs_and_says_that_it_did_not_test(calls):
    code, out, err = systolife("flash", "orangecrab-r0-2", "--uart", "io_0:0,io_0:1", "--json")
    assert code == 0 and json.loads(out)["selftest"] is None
    assert "not tested" in err and "hold the button" in err
    assert [call.split()[:2] for call in calls()] == [["-d", "1209:5af0"]]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ecp5-5g-evn --uart P2,P3 --persist", "needs the adapter's --port"),
        ("versa-ecp5 --persist", "no safe way to write the flash"),
        ("blackice", "/dev/ttyACM0 raw"),
        ("blackice", "top.bit"),
        ("tinyfpga-bx --uart A1,A2", "pip install tinyprog"),
        ("tinyfpga-bx --uart A1,A2 --programmer openFPGALoader", "use tinyprog"),
    ],
)
def test_nothing_is_programmed_without_a_safe_way(calls, arguments, cause):
    code, _, err = systolife("flash", *arguments.split())
    assert code == 2 and cause in err and not calls()


def test_a_debugger_is_a_board_only_if_it_is_asked_for_or_alone(monkeypatch):
    ports = [ListPortInfo(name, skip_link_detection=True) for name in ("ftdi", "daplink")]
    for port, ids in zip(ports, [(0x0403, 0x6015), (0x0D28, 0x0204)], strict=True):
        port.vid, port.pid = ids
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: ports)
    assert link.find_port() == "ftdi"
    assert link.find_port(find_board("colorlight-i5").usb_id) == "daplink"
    del ports[0]
    assert link.find_port() == "daplink"
