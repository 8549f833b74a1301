"""The command line: its grammar, and its exit statuses."""

import argparse
import importlib
import io
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import get_args

from tdcheck.errors import UsageError
from tdcheck.options import Effort
from tdcheck.reporting.text import SPELL_OUT

Add = Callable[..., object]
STATUSES = "exit status: 0 all hold; 1 a violation; 2 could not check (2 wins over 1)"


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=SPELL_OUT)
    arguments = _parser().parse_args(argv)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        command = importlib.import_module(f"tdcheck.cli.{arguments.module}")
        return int(getattr(command, f"run_{arguments.command}")(arguments))
    except KeyboardInterrupt:
        print("tdcheck: interrupted", file=sys.stderr)
        return 130
    except (UsageError, OSError) as error:
        print(f"tdcheck: error: {error}", file=sys.stderr)
    except Exception:
        traceback.print_exc()
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 2


def _parser() -> argparse.ArgumentParser:
    about = "Tells whether temporal-difference code is right and, if not, what it computes."
    parser = argparse.ArgumentParser(prog="tdcheck", description=about, epilog=STATUSES)
    commands = parser.add_subparsers(dest="command", required=True)
    for name, module, text, *option_groups in (
        ("check", "checks", "check the candidates in files, folders or modules", _check, _common),
        ("replay", "checks", "run a saved counterexample again", _replay, _common),
        ("laws", "laws", "check the theory's laws on generated problems", _laws, _common),
        ("list", "listing", "list algorithms, properties, faults, variants, laws, demos", _common),
        ("demo", "demos", "run a demonstration (extra `plot`)", _demo),
    ):
        command = commands.add_parser(name, help=text, description=text, epilog=STATUSES)
        command.set_defaults(module=module)
        for add_options in option_groups:
            add_options(command.add_argument)
    return parser


def _common(add: Add) -> None:
    add("--seed", type=int, default=0, metavar="N", help="one seed, one report (default 0)")
    add("--effort", choices=get_args(Effort), default="standard")
    add("--timeout", type=float, metavar="SECONDS", help="for each candidate or law")
    add("--jobs", type=_count, default=1, metavar="N", help="how many to check at once")
    add("--json", type=_output, metavar="PATH", help="the report as JSON; - for standard output")
    add("--junit", type=_output, metavar="PATH", help="the report as JUnit XML")


def _check(add: Add) -> None:
    add("targets", nargs="+", metavar="FILE_OR_MODULE[:NAME]")
    add("--as", dest="algorithm", metavar="ID", help="the algorithm of an undecorated function")
    renames = "the function's own name for an input, as in phi=x; repeat it, or use commas"
    add("--rename", type=_pairs, action="extend", default=[], metavar="OWN=INPUT", help=renames)
    add("--save", type=Path, metavar="DIR", help="save each counterexample in DIR, for `replay`")
    add("--plot", type=_output, metavar="FILE", help="draw where failing code ends up")


def _replay(add: Add) -> None:
    add("file", type=Path, metavar="FILE", help="a counterexample, or a report that holds some")
    add("target", nargs="?", metavar="FILE_OR_MODULE[:NAME]", help="the code, if it has moved")


def _laws(add: Add) -> None:
    add("ids", nargs="*", metavar="LAW", help="default: all")


def _demo(add: Add) -> None:
    add("names", nargs="+", metavar="NAME", help="see `tdcheck list`; `all` runs every one")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for the pictures (default: here)")
    add("--json", type=_output, metavar="PATH", help="the figures as JSON; - for standard output")
    add("--effort", choices=get_args(Effort), default="standard", help="scales the default runs")
    for name in ("gamma", "lam", "alpha", "runs", "seed"):
        setting = partial(_setting, name)
        add(f"--{name}", dest="settings", action="append", default=[], type=setting, metavar="X")
    others = "any other parameter of the demonstration"
    add("--set", dest="settings", type=_pairs, action="extend", metavar="NAME=VALUE", help=others)


def _setting(name: str, text: str) -> tuple[str, str]:
    return name, text


def _count(text: str) -> int:
    if not text.isdecimal() or not 1 <= int(text) <= 1024:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 1 to 1024")
    return int(text)


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = [pair.partition("=") for pair in text.split(",")]
    if not all(all(pair) for pair in pairs):
        raise argparse.ArgumentTypeError(f"{text!r} is not of the form NAME=VALUE")
    return [(name.strip(), value.strip()) for name, _, value in pairs]


def _output(text: str) -> Path:
    if Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text!r} is a folder; name a file")
    return Path(text)
