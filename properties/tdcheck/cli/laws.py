"""`tdcheck laws`."""

import math
import textwrap
from argparse import Namespace
from functools import partial

from tdcheck.cli.session import Session
from tdcheck.errors import require_known
from tdcheck.isolation.workers import Lost
from tdcheck.laws import LAWS, UNAVAILABLE, run_law
from tdcheck.reporting.report import LawReport, Verdict
from tdcheck.reporting.text import label


def run_laws(arguments: Namespace) -> int:
    known = [*LAWS, *UNAVAILABLE]
    require_known("law", arguments.ids, known)
    reports = []
    with Session(arguments, "laws") as session:
        for law in session.in_order(partial(_run, id, session) for id in arguments.ids or known):
            reports.append(law)
            session.advance()
            session.say(f"{label(law.status, session.colour)}  {law.id} ({law.examples} problems)")
            if law.status != "pass":
                details = "\n".join(filter(None, (law.statement, law.message, law.code)))
                session.say(textwrap.indent(details, "      "))
        return session.finish(laws=reports)


def _run(id: str, session: Session) -> LawReport:
    if id in UNAVAILABLE:
        return LawReport(id, "skip", message=UNAVAILABLE[id])
    settings, statement = session.settings, LAWS[id].statement
    try:
        arguments, patience = (id, settings.seed, settings.effort), settings.timeout or math.inf
        result = session.workers.call("laws", run_law, *arguments, patience=patience)
    except Lost as lost:
        return LawReport(id, "error", statement, message=f"Its process {lost}.")
    status: Verdict = "pass" if result.passed else "fail"
    return LawReport(id, status, statement, result.examples, result.message, result.code)
