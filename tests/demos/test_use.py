"""The demonstrations as people call them: from Python, a notebook and the command line."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tdcheck import Report, UsageError, demos
from tdcheck.cli import main
from tdcheck.cli.demos import plot_failures
from tdcheck.demos.failures import failures
from tdcheck.reporting.report import Effect

PNG = b"\x89PNG"
TINY = {"steps": 40, "episodes": 2, "runs": 1, "problems": 3, "n": 2, "lam": 0.5, "alpha": 0.1}


def tiny(name, **changes):
    function = demos.DEMOS[name].load()
    takes = function.__wrapped__.__kwdefaults__
    return function(**{key: value for key, value in (TINY | changes).items() if key in takes})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", demos.DEMOS)
def test_each_draws_labelled_axes_without_numba(name, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    assert getattr(demos, demos.DEMOS[name].function_name) is demos.DEMOS[name].load()
    result = tiny(name, episodes=1)
    assert result.figure._repr_png_().startswith(PNG)
    panels = [axes for axes in result.figure.axes if axes.get_label() != "<colorbar>"]
    assert all(axes.get_xlabel() and axes.get_ylabel() for axes in panels)
    assert any(each.predicted is not None for each in result.key_figures)


def test_the_seed_decides_the_result_and_numba_does_not(monkeypatch):
    first, other = (tiny("fixed-point", seed=seed).data["paths"] for seed in (1, 2))
    monkeypatch.setitem(sys.modules, "numba", None)
    assert tiny("fixed-point", seed=1).data["paths"] == pytest.approx(first)
    assert not np.allclose(first, other)


def test_a_notebook_gets_the_figures_and_the_picture():
    html = tiny("fixed-point")._repr_html_()
    assert "predicted" in html
    assert "data:image/png" in html


def test_listing_loads_no_matplotlib_and_drawing_no_pyplot():
    code = (
        "import sys; from tdcheck import demos; assert len(demos.DEMOS) == 12;"
        "assert 'matplotlib' not in sys.modules; demos.spiral(steps=5).figure.encoded('png');"
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "%|" not in done.stderr  # no progress bar off a terminal


@pytest.mark.parametrize(
    "bad", [{"gamma": 1}, {"lam": -0.1}, {"alpha": np.nan}, {"runs": 2.5}, {"alpha": [0.1, 0.2]}]
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(UsageError, match=f"{next(iter(bad))} is .* Pass a"):
        demos.fixed_point(**bad)


def test_the_command_prints_figures_and_saves_pictures(tmp_path, capsys):
    words = "demo fixed-point boyan --runs 5 --gamma 0.5 --set steps=1e2 --json - --out"
    assert main([*words.split(), str(tmp_path / "new")]) == 0
    out, err = capsys.readouterr()
    first, second = json.loads(out)["demos"]
    assert first["parameters"]["gamma"] == 0.5
    assert second["parameters"]["steps"] == 100
    assert (
        first["figures"][0]["measured"] == demos.fixed_point(**first["parameters"])["w1"].measured
    )
    assert "predicted" in err
    assert sorted(path.name for path in tmp_path.glob("new/*")) == ["boyan.png", "fixed-point.png"]


@pytest.mark.filterwarnings("error")
def test_divergence_is_reported_as_such(tmp_path, capsys):
    assert main(["demo", "fixed-point", "--alpha", "5", "--json", "-", "--out", str(tmp_path)]) == 0
    out, err = capsys.readouterr()
    assert "diverged" in err
    assert all(each["diverged"] for each in json.loads(out)["demos"][0]["figures"])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bairds", "Did you mean 'baird'"),
        ("boyan --gamma 0.5", "Known: lam, alpha, steps"),
        ("all --set step=5", "Did you mean 'steps'"),
        ("boyan baird --gamma 1", "baird: gamma is 1"),
        ("boyan --alpha 0.1,fast", "'fast'"),
        ("fixed-point --runs 1e12", "fewer runs"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_drawn(words, message, tmp_path, capsys):
    assert main(["demo", *words.split(), "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert main(["demo", "baird"]) == 2
    assert "`plot` extra" in capsys.readouterr().err


OFF = Report("cost_$\\frac$", "td0", "fail", effect=Effect([1, 2], [1.1, 2], 0.005, [3, 5], 6.5))
DIVERGES = replace(OFF, effect=replace(OFF.effect, values=None, error=None))


def test_a_failure_is_drawn_beside_the_reference():
    off, diverges = failures([OFF, Report("right", "td0", "pass"), DIVERGES]).axes
    drawn = {line.get_label(): list(line.get_ydata()) for line in off.lines}
    assert drawn == {"true values": [1, 2], "the reference": [1.1, 2], "your code": [3, 5]}
    assert not off.texts
    assert "DIVERGES" in diverges.texts[0].get_text()


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", PNG), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_the_suffix_picks_the_format_and_names_are_not_mathematics(name, start, tmp_path):
    plot_failures([OFF], tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(UsageError, match="png"):
        plot_failures([OFF], tmp_path / "a.txt")


@pytest.mark.parametrize(("verdict", "why"), [("pass", "no candidate failed"), ("fail", "mine")])
def test_nothing_to_draw_is_said(verdict, why, tmp_path, capsys):
    plot_failures([Report("mine", "td0", verdict)], tmp_path / "a.png")
    assert why in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
