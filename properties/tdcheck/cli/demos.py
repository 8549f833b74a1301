"""`tdcheck demo`, and the picture of `tdcheck check --plot`."""

import inspect
import math
import sys
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path

from tdcheck.cli.session import emit, text_stream
from tdcheck.demos import DEMOS
from tdcheck.errors import UsageError, require_extra, require_known
from tdcheck.reporting.files import FORMAT, as_json, write_whole
from tdcheck.reporting.report import Report

RUNS = {"quick": 0.25, "standard": 1, "thorough": 4}  # times the default


def run_demo(arguments: Namespace) -> int:
    require_known("demo", arguments.names, [*DEMOS, "all"])
    names = list(DEMOS if "all" in arguments.names else dict.fromkeys(arguments.names))
    given = _values(arguments.settings)
    plans = _plans(names, given)
    for parameters in plans.values():
        if "runs" not in given and isinstance(runs := parameters.get("runs"), int):
            parameters["runs"] = max(min(runs, 2), round(runs * RUNS[arguments.effort]))
    arguments.out.mkdir(parents=True, exist_ok=True)
    stream, rows = text_stream(arguments.json), []
    for name, parameters in plans.items():
        try:
            result = DEMOS[name].load()(**parameters)
        except (ValueError, MemoryError) as error:  # the reference refused a size
            raise UsageError(f"{name}: {error}") from error
        path = arguments.out / f"{name}.png"
        write_whole(path, result.figure.encoded("png"))
        settings = " ".join(f"{key}={_text(value)}" for key, value in parameters.items())
        lines = f"{name}: {DEMOS[name].summary}", settings, result, f"Picture: {path}", ""
        print(*lines, sep="\n", file=stream, flush=True)
        figures = [
            {key: _finite(value) for key, value in asdict(each).items()}
            | {"diverged": not math.isfinite(each.measured)}
            for each in result.key_figures
        ]
        rows.append(
            {"name": name, "parameters": parameters, "figures": figures, "picture": str(path)}
        )
    if arguments.json:
        emit(arguments.json, as_json({"format": FORMAT, "demos": rows}))
    return 0


def picture_format(path: Path) -> str:
    """The format that the suffix names; PNG if there is none."""
    require_extra("--plot", "matplotlib", "plot")
    from matplotlib.backend_bases import FigureCanvasBase

    format = path.suffix[1:].lower() or "png"
    known = FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}  # that one needs LaTeX
    require_known("picture format", [format], sorted(known))
    return format


def plot_failures(reports: Sequence[Report], path: Path) -> None:
    format = picture_format(path)
    from tdcheck.demos.failures import failures

    figure = failures(reports)
    undrawn = [each.name for each in reports if each.verdict == "fail" and not each.effect]
    why = f"no end point was found for {', '.join(undrawn)}" if undrawn else "no candidate failed"
    if figure is None:
        print(f"tdcheck: nothing to draw, so {path} was not written: {why}", file=sys.stderr)
        return
    write_whole(path, figure.encoded(format))
    if undrawn:
        print(f"tdcheck: {path} is incomplete: {why}", file=sys.stderr)


def _plans(names: list[str], given: dict[str, object]) -> dict[str, dict[str, object]]:
    """Each demo's parameters, all checked before any runs. A setting goes to those that take it."""
    functions = {name: DEMOS[name].load() for name in names}
    from tdcheck.demos.parameters import checked

    takes = {name: inspect.signature(each).parameters for name, each in functions.items()}
    known = dict.fromkeys(key for each in takes.values() for key in each)
    require_known(f"{names[0]} parameter" if len(names) == 1 else "parameter", given, known)
    plans = {}
    for name, function in functions.items():
        try:
            plans[name] = checked(function, {k: v for k, v in given.items() if k in takes[name]})
        except UsageError as error:
            raise UsageError(f"{name}: {error}") from None
    return plans


def _values(settings: Iterable[tuple[str, str]]) -> dict[str, object]:
    """A name that is repeated, or has commas in its value, has several values."""
    lists: dict[str, list[object]] = defaultdict(list)
    for name, text in settings:
        lists[name.replace("-", "_")] += map(_number, text.split(","))
    return {name: values if len(values) > 1 else values[0] for name, values in lists.items()}


def _number(text: str) -> object:
    """Text that is no number is left for the parameter's own check to refuse."""
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return text


def _text(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    return ",".join(map(str, value if len(value) <= 10 else (*value[:2], "...", value[-1])))


def _finite(value: object) -> object:
    return None if isinstance(value, float) and not math.isfinite(value) else value
