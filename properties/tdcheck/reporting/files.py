"""Reports and counterexamples as versioned JSON, written whole or not at all."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tdcheck.errors import UsageError
from tdcheck.reporting.report import Effect, Property, Report

FORMAT = 1


def document(seed: int, **sections: Iterable[Any]) -> str:
    """Each section holds dataclasses."""
    rows = {name: [asdict(each) for each in section] for name, section in sections.items()}
    return as_json({"format": FORMAT, "seed": seed, **rows})


def as_json(data: Mapping[str, Any]) -> str:
    return json.dumps(data, allow_nan=False) + "\n"


def write_whole(path: Path, text: str | bytes) -> None:
    """A reader sees the old file or the new one, never a part."""
    content = text.encode() if isinstance(text, str) else text
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(content)
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save_counterexamples(reports: Iterable[Report], folder: Path) -> None:
    taken: set[str] = set()
    for report in reports:
        if report.counterexample:
            stem = re.sub(r"[^\w-]", "_", report.name)
            while stem.lower() in taken:
                stem += "_"
            taken.add(stem.lower())
            write_whole(folder / f"{stem}.json", as_json(report.counterexample))


def read(source: str | os.PathLike[str] | Mapping[str, Any]) -> Mapping[str, Any]:
    try:
        data = source if isinstance(source, Mapping) else json.loads(Path(source).read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {source} as JSON: {error}") from error
    version = data.get("format") if isinstance(data, Mapping) else None
    if version is None:
        raise UsageError("this has no `format`, so it is neither a report nor a counterexample.")
    if version != FORMAT:
        raise UsageError(
            f"it has format {version!r}; this tdcheck reads {FORMAT}. Upgrade tdcheck."
        )
    return data


def load_reports(source: str | os.PathLike[str] | Mapping[str, Any]) -> list[Report]:
    """The reports in a file that `tdcheck check --json` wrote."""
    data = read(source)
    try:
        return [
            Report(
                **row
                | {"properties": [Property(**each) for each in row["properties"]]}
                | {"effect": row["effect"] and Effect(**row["effect"])}
            )
            for row in data["candidates"]
        ]
    except (KeyError, TypeError) as error:
        raise UsageError(f"this is not a report of candidates: {error!r}") from error


def load_counterexamples(
    source: str | os.PathLike[str] | Mapping[str, Any],
) -> list[Mapping[str, Any]]:
    """A saved counterexample, or those in a saved report."""
    data = read(source)
    if "case" in data:
        return [data]
    found = [report.counterexample for report in load_reports(data) if report.counterexample]
    if not found:
        raise UsageError("this report holds no counterexample, so there is nothing to run.")
    return list(found)
