"""How long a first start takes, when the engine has yet to be compiled, beside a later one.

    python -m benchmarks.first_start [--beside ENV/bin/tagloom]

`--beside` names another installation, such as an earlier release's, whose first start is timed too.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmarks import servers
from benchmarks.report import duration, print_table


def starts(tagloom: Path) -> list[float]:
    """The seconds until an empty site is ready: the first time, and the second."""
    found = []
    with TemporaryDirectory() as cache, patch.dict("os.environ", NUMBA_CACHE_DIR=cache), servers.installed() as site:
        for _ in range(2):
            with site.serving(program=tagloom) as server:
                found.append(server.start_seconds)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--beside", type=Path)
    del os.environ["NUMBA_CACHE_LOCATOR_CLASSES"]  # each installation chooses its own
    programs = filter(None, (servers.TAGLOOM, parser.parse_args().beside))
    timed = {program: starts(program) for program in programs}
    rows = ([str(program), *map(duration, (first, later, first - later))] for program, (first, later) in timed.items())
    print_table(["", "first start", "a later one", "compiling"], rows)


if __name__ == "__main__":
    main()
