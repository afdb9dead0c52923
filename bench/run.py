"""Measures tickmark beside its peers, and prints a Markdown table.

The exit status is 0 even if a target is missed, and 1 if a figure could not be measured.
"""

import argparse
import signal
import sys
import time

import groups
from harness import machine, table
from harness.bench import open_bench
from harness.process import BenchError


def main() -> int:
    known = groups.discover()
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="groups:\n" + "\n".join(f"  {name:10}{known[name].summary}" for name in known),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("groups", nargs="*", metavar="GROUP", help="all of them by default")
    parser.add_argument("--quick", action="store_true", help="small runs, to try the benchmark")
    options = parser.parse_intermixed_args()
    for name in options.groups:
        if name not in known:
            parser.error(f"no group is named {name}: choose from {', '.join(known)}")

    # Unwind, so that no daemon or scratch file is left behind.
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        signal.signal(number, lambda received, _: sys.exit(128 + received))

    rows: list[table.Row] = []
    start = time.monotonic()
    with open_bench(options.quick) as bench:
        for name in options.groups or known:
            print(f"[{time.monotonic() - start:3.0f} s] {known[name].summary}", file=sys.stderr)
            try:
                for row in known[name].measure(bench):
                    rows.append(row)
            except BenchError as error:
                print(f"{name}: {error}", file=sys.stderr)
                rows.append(table.Row(f"the rest of `{name}`", verdict=table.Verdict.FAILED))
        print(table.render(rows), machine.describe(bench.scratch), sep="\n\n")
    if options.quick:
        print("\nThis was a quick run: its figures are too rough to judge by.")
    print(f"[{time.monotonic() - start:3.0f} s] done", file=sys.stderr)
    return int(any(row.verdict is table.Verdict.FAILED for row in rows))


if __name__ == "__main__":
    sys.exit(main())
