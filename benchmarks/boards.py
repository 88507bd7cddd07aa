"""Builds presets, and records their figures in boards/measured.json and docs/boards.md.

python benchmarks/boards.py ulx3s-25f/fast icebreaker   # these presets
python benchmarks/boards.py --stale                     # those whose design has changed
python benchmarks/boards.py --stale --list              # only name them
python benchmarks/boards.py icebreaker/fast --seeds 8   # try seeds; record nothing
"""

import argparse
import json
import logging
import re
import sys
from dataclasses import replace
from pathlib import Path

from systolife.boards import measured
from systolife.boards.board import Design
from systolife.boards.build import bitstream_path, build
from systolife.boards.catalog import boards, design
from systolife.host.files import write_whole
from systolife.sim.sustained import build_fields
from systolife.spec.errors import SystolifeError

ROOT = Path(__file__).parent.parent
RECORDS = ROOT / "boards" / measured.FILE_NAME
PAGE = ROOT / "docs" / "boards.md"

COLUMNS = {
    "World": "{width}x{height}",
    "T": "{stages}",
    "Clock, MHz": "{clock_mhz:.4g}",
}
MEASURED_COLUMNS = {
    "Timing allows, MHz": "{fmax_mhz:.1f}",
    "LUTs": "{luts:,} ({lut_share:.0%})",
    "Flip-flops": "{ffs:,}",
    "Block RAMs": "{brams}",
    "Build, min": "{minutes:.1f}",
    "Memory, MB": "{peak_mb:,}",
}


def presets() -> list[Design]:
    return [design(name, preset) for name, board in boards().items() for preset in board.presets]


def table() -> str:
    headings = ["Board", "Preset", *COLUMNS, *MEASURED_COLUMNS]
    rows = [headings, ["---"] * len(headings)]
    for each in presets():
        row = [f"`{each.board.name}`", f"`{each.system.preset}`"]
        row += [form.format_map(each.fields()) for form in COLUMNS.values()]
        if record := measured.record_of(each):
            share, minutes = record["luts"] / each.board.chip.luts, record["build_seconds"] / 60
            figures = record | {"lut_share": share, "minutes": minutes}
            row += [form.format_map(figures) for form in MEASURED_COLUMNS.values()]
        else:
            row += ["**not seen to pass**"] + [""] * (len(MEASURED_COLUMNS) - 1)
        rows.append(row)
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def is_stale(preset: Design) -> bool:
    """A record's digest is that of the RTL, the scripts, the seed and the tools' versions."""
    record = measured.record_of(preset)
    return record is None or record["digest"] != bitstream_path(preset).parent.name


def record(preset: Design) -> None:
    """Build `preset`. If that fails, it loses its record."""
    fields = None
    try:
        fields = build_fields(build(preset))
        fields["digest"] = Path(fields.pop("bitstream")).parent.name
    except SystolifeError as error:
        print(f"{measured.key(preset)}: {error}")
    records = json.loads(RECORDS.read_text()) | {measured.key(preset): fields}
    kept = {key: records[key] for key in sorted(records) if records[key]}
    write_whole(RECORDS, json.dumps(kept, indent=2) + "\n")
    measured.records.cache_clear()


def write_table() -> None:
    old = re.compile(r"^\| Board \| Preset \| World .*\n(\|.*\n)*", re.MULTILINE)
    write_whole(PAGE, old.sub(table(), PAGE.read_text(), count=1))


def sweep(preset: Design, seeds: int) -> None:
    for seed in range(1, seeds + 1):
        try:
            result = f"passes, up to {build(replace(preset, seed=seed)).fields()['fmax_mhz']} MHz"
        except SystolifeError as error:
            result = str(error).splitlines()[0]
        print(f"{measured.key(preset)} seed {seed}: {result}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="BOARD[/PRESET]", help="(default: all)")
    parser.add_argument("--stale", action="store_true", help="leave out those that are up to date")
    parser.add_argument("--list", action="store_true", help="name them, and build nothing")
    parser.add_argument("--seeds", type=int, metavar="N", help="try the seeds 1 to N")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    chosen = [] if args.names else presets()
    for name in args.names:
        named = [p for p in presets() if name in (p.board.name, measured.key(p))]
        chosen += named or parser.error(f"there is no {name}")
    chosen = [preset for preset in chosen if not args.stale or is_stale(preset)]
    if args.list:
        print(*map(measured.key, chosen), sep="\n")
        return 0
    if args.seeds:
        for preset in chosen:
            sweep(preset, args.seeds)
        return 0
    for preset in chosen:
        record(preset)
        write_table()
    write_table()
    return 0 if all(map(measured.record_of, chosen)) else 1


if __name__ == "__main__":
    sys.exit(main())
