"""Write docs/catalogue.md from the catalogues in the code. A test keeps it current."""

from pathlib import Path

from tdcheck.cli.listing import catalogue
from tdcheck.diagnosis.faults import FAULTS
from tdcheck.models.catalogue import ALGORITHMS

PATH = Path(__file__).with_name("catalogue.md")
TEMPLATE = """<!-- Written by docs/generate.py. -->
# Algorithms, faults and variants

`tdcheck list` prints the same.

## Algorithms

m is 0 on a terminated step and 1 otherwise, and δ = r + γ·m·v(x′) − v(x). Traces and returns are
cut at every episode's end. In the step and replay shapes, Sarsa's x describes a state and an
action.

| Id | Shapes | Definition |
|---|---|---|
{algorithms}

## Faults

| Id | The wrong code | Fix |
|---|---|---|
{faults}

## Variants

Each is published practice, and they combine. Code that follows one passes, and the report names it.
Also right, with no name: float32 arithmetic, recursive LSTD started at I/ridge, any order of
summation, any tie-break, and any next action for Sarsa after a truncation.

| Id | Difference |
|---|---|
{variants}

## Properties

A candidate is held to those that apply to it.

| Id | Statement |
|---|---|
{properties}
"""


def table(rows):
    escaped = ([cell.replace("|", "\\|") for cell in row] for row in rows)
    return "\n".join(f"| `{id}` | {' | '.join(cells)} |" for id, *cells in escaped)


def page():
    listed = catalogue()
    return TEMPLATE.format(
        algorithms=table(
            (a.id, ", ".join(a.shapes.split()), a.definition) for a in ALGORITHMS.values()
        ),
        faults=table((fault.id, fault.summary, fault.fix) for fault in FAULTS.values()),
        variants=table(listed["variants"].items()),
        properties=table(listed["properties"].items()),
    )


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
