"""The manual's examples run, its links lead somewhere, and its generated parts are current."""

import re
import runpy

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_examples_run(page, project):
    script = project.folder / "page.py"
    script.write_text("\n".join(blocks(page, "python")), "utf-8")
    run = project.python(script)
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)\s]+\.[^)\s]+|LICENSE)\)", page.read_text("utf-8"))
    for path, _, anchor in (link.partition("#") for link in links):
        assert (page.parent / path).exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", (page.parent / path).read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_the_catalogue_page_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate.py"))
    assert generator["PATH"].read_text("utf-8") == generator["page"](), "run docs/generate.py"


def test_the_readme_shows_a_real_report(project):
    command, _, shown = blocks(PAGES[0], "text")[0].partition("\n")
    project.folder = ROOT
    printed = project.tdcheck(*command.split()[2:]).stdout
    # Whether this fault breaks the bound hangs on the problems that Hypothesis's version draws.
    assert printed.replace(" error-bound,", "") == shown.replace(" error-bound,", "")
