"""Output for people. A site's text is shown as it is: never as markup, and never as an escape sequence."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, NoReturn

import orjson
import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column, Table

_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPE_WIDTH = 200


def say(line: str = "") -> None:
    _print(line, stderr=False)


def tell(line: str) -> None:
    """To standard error, which keeps it out of a pipe."""
    _print(line, stderr=True)


def fail(cause: str) -> NoReturn:
    tell(f"Error: {cause}")
    raise typer.Exit(1)


def show_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*(Column(name, overflow="fold") for name in columns), box=box.SIMPLE_HEAD, show_edge=False)
    for row in rows:
        table.add_row(*map(_visible, row))
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else _PIPE_WIDTH).print(table)


def show_json(value: Any, output: IO[bytes] | None = None) -> None:
    (output or sys.stdout.buffer).write(orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def ask(choices: Sequence[str]) -> str | None:
    """The choice whose start is typed, or None if the input ends or is interrupted."""
    while True:
        try:
            print(", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices), end="? ", flush=True)
            answer = input().strip().lower()
        except (EOFError, KeyboardInterrupt):
            say()
            return None
        if answer and (chosen := next((choice for choice in choices if choice.startswith(answer)), None)):
            return chosen


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that takes the share done, from 0 to 1. Only a terminal shows the bar."""
    columns = TextColumn(label), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=1)
        yield lambda share: bar.update(task, completed=share)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _print(line: str, stderr: bool) -> None:
    print(_visible(line), file=sys.stderr if stderr else sys.stdout, flush=True)


def _visible(text: str) -> str:
    """With control characters, and whatever the terminal's encoding lacks, spelt out."""
    encoding = sys.stdout.encoding or "utf-8"
    spelt = _CONTROLS.sub(lambda control: control[0].encode("unicode_escape").decode(), text)
    return spelt.encode(encoding, "backslashreplace").decode(encoding)
