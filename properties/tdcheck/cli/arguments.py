"""The command line: its grammar, and its exit statuses."""

import argparse
import importlib
import io
import signal
import sys
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from tdcheck.errors import UsageError
from tdcheck.options import Effort
from tdcheck.reporting.text import SPELL_OUT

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
    common = argparse.ArgumentParser(add_help=False)
    add = common.add_argument
    add(
        "--seed",
        type=int,
        default=0,
        metavar="N",
        help="the same seed gives the same report (default 0)",
    )
    add("--effort", choices=get_args(Effort), default="standard")
    add("--timeout", type=float, metavar="SECONDS", help="for each candidate or law")
    add("--jobs", type=_count, default=1, metavar="N", help="how many to check at once")
    add(
        "--json",
        type=_output,
        metavar="PATH",
        help="write the report as JSON; - for standard output",
    )
    add("--junit", type=_output, metavar="PATH", help="write the report as JUnit XML")

    parser = argparse.ArgumentParser(
        prog="tdcheck",
        description="Tells whether temporal-difference code is right and, if not, what it computes.",
        epilog=STATUSES,
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(
        name: str, module: str, text: str, *parents: argparse.ArgumentParser
    ) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=text, description=text, parents=parents, epilog=STATUSES
        )
        sub.set_defaults(module=module)
        return sub

    add = command(
        "check", "checks", "check the candidates in files, folders or modules", common
    ).add_argument
    add("targets", nargs="+", metavar="FILE_OR_MODULE[:NAME]")
    add("--as", dest="algorithm", metavar="ID", help="the algorithm of an undecorated function")
    add("--rename", type=_pairs, action="extend", default=[], metavar="OWN=INPUT",
        help="the function's own name for an input, as in phi=x; repeat it, or use commas")  # fmt: skip
    add("--save", type=Path, metavar="DIR", help="save each counterexample in DIR, for `replay`")
    add(
        "--plot",
        type=_output,
        metavar="FILE",
        help="draw where failing code ends up (extra `plot`)",
    )

    add = command("replay", "checks", "run a saved counterexample again", common).add_argument
    add(
        "file", type=Path, metavar="FILE", help="a counterexample, or a JSON report that holds some"
    )
    add("target", nargs="?", metavar="FILE_OR_MODULE[:NAME]", help="the code, if it has moved")

    add = command(
        "laws", "laws", "check the theory's laws on generated problems", common
    ).add_argument
    add("ids", nargs="*", metavar="LAW", help="default: all")

    command(
        "list", "listing", "list algorithms, properties, faults, variants, laws and demos", common
    )

    add = command("demo", "demos", "run a demonstration (extra `plot`)").add_argument
    add("names", nargs="+", metavar="NAME", help="see `tdcheck list`; `all` runs every one")
    add("--out", type=Path, default=Path(), metavar="DIR", help="for the pictures (default: here)")
    add(
        "--json",
        type=_output,
        metavar="PATH",
        help="write the figures as JSON; - for standard output",
    )
    for name in ("gamma", "lam", "alpha", "runs", "seed"):
        add(f"--{name}", dest="settings", action="append", default=[], metavar="VALUE",
            type=lambda text, name=name: (name, text))  # type: ignore[misc]  # fmt: skip
    add("--set", dest="settings", type=_pairs, action="extend", metavar="NAME=VALUE",
        help="any other parameter of the demonstration")  # fmt: skip
    return parser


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
