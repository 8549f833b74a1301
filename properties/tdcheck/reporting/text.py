"""A report as a person reads it."""

import codecs
import textwrap
import unicodedata
from collections.abc import Iterator

from tdcheck.reporting.report import Effect, Report

COLOURS = {"pass": 32, "fail": 31, "error": 33, "skip": 33}
IN_ASCII = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "λ": "lambda",
    "ρ": "rho", "μ": "mu", "Σ": "sum", "∇": "grad ", "·": "*", "−": "-", "′": "'", "″": "''",
    "²": "^2", "½": "1/2", "∞": "inf", "≤": "<=", "≥": ">=", "≠": "!=", "…": "...", "‖": "|",
    "√": "sqrt ", "×": "x", "ᵀ": "^T", "ⁿ": "^n", "ᵏ": "^k", "⁻": "-", "–": "-",
    "\u0304": "_target",
}  # fmt: skip


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    letter = error.object[error.start]
    near = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore").decode()
    return IN_ASCII.get(letter) or near or ascii(letter)[1:-1], error.start + 1


SPELL_OUT = "tdcheck"  # the error handler for streams that cannot encode Greek
codecs.register_error(SPELL_OUT, _spell_out)


def printable(text: str) -> str:
    """Users' text with its control characters escaped, for a terminal or XML."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def label(verdict: str, colour: bool) -> str:
    return f"\x1b[1;{COLOURS[verdict]}m{verdict.upper()}\x1b[0m" if colour else verdict.upper()


def describe(report: Report, colour: bool = False) -> str:
    expected = report.passed and any(each.status == "xfail" for each in report.properties)
    notes = [f"{'expected failure: ' * expected}{', '.join(report.faults)}".removesuffix(": ")]
    notes += [f"behaves as {report.behaves_as}" if report.behaves_as else ""]
    notes += [f"variants: {', '.join(report.variants)}" if report.variants else ""]
    subject = f"{report.name} ({report.algorithm})" if report.algorithm else report.name
    title = (
        f"{printable(subject)}: {label(report.verdict, colour)}  {'; '.join(filter(None, notes))}"
    )
    paragraphs = ["\n".join(filter(None, lines)) for lines in _paragraphs(report)]
    body = textwrap.indent(printable("\n\n".join(filter(None, paragraphs))), "  ")
    gap = "\n\n" if report.verdict == "fail" else "\n"
    return f"{title.rstrip()}{gap}{body}".rstrip()


def _paragraphs(report: Report) -> Iterator[list[str | None]]:
    yield [report.error and f"Could not check it: {report.error}"]
    if report.verdict == "fail":
        yield [f"Your code {finding}." for finding in report.findings]
        yield [report.formula if report.formula != "; ".join(report.findings) else None]
        example = report.counterexample or {}
        yield [example.get("summary")]
        yield [
            example.get("code") and f"To see it again:\n{textwrap.indent(example['code'], '    ')}"
        ]
        yield [
            _effect(report.effect) if report.effect else None,
            *(f"Fix: {fix}" for fix in report.fixes),
        ]

    closing: list[str | None] = []
    failed = [each for each in report.properties if each.status == "fail"]
    if failed:
        closing.append(f"Failed: {', '.join(each.id for each in failed)} (seed {report.seed})")
    if report.untested:
        gaps = ", ".join(f"{gap} ({report.untested_because[gap]})" for gap in report.untested)
        closing.append(textwrap.fill(f"Not tested: {gaps}", 96, subsequent_indent="  ",
                                     break_on_hyphens=False))  # fmt: skip
    yield closing


def _effect(effect: Effect) -> str:
    where = f"Effect: on a generated {len(effect.true_values)}-state problem"
    right = f"the reference's fixed point has value error {round(effect.reference_error, 8):.3g}"
    if effect.values is None or effect.error is None:
        return f"{where} it diverges; {right}."
    gap = max(abs(a - b) for a, b in zip(effect.values, effect.reference_values, strict=True))
    if gap < 1e-4:
        return f"{where} with one-hot features, its fixed point is the same."
    settles = f"its values settle up to {gap:.2g} off, at value error {effect.error:.3g}"
    return f"{where} {settles};\n  {right}."
