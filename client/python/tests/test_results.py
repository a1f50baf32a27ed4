"""Results as DataFrames, as reports and in notebooks."""

import html
import sys
from types import SimpleNamespace

import concord
import numpy as np
import pandas as pd
import pytest
from concord import _progress
from conftest import PLANTS, blobs, command


def test_a_frame_has_what_the_command_writes(plants, tmp_path):
    command("cluster", PLANTS, "--out", tmp_path / "result")
    labels, levels, points = (
        pd.read_csv(tmp_path / "result" / f"{name}.csv", index_col=0) for name in ("labels", "levels", "map")
    )
    written = pd.concat([labels.assign(cluster=labels["cluster"] - 1), levels - 1, points], axis=1)
    frame = concord.cluster(plants, map=True).to_frame()
    pd.testing.assert_frame_equal(frame, written, check_dtype=False, check_names=False, atol=1e-3)


def test_a_frame_keeps_the_index_of_its_data(plants):
    dated = plants.set_axis(pd.date_range("2020-01-01", periods=60, name="day"))
    result = concord.cluster(dated, 3, markers=True)
    pd.testing.assert_index_equal(result.to_frame().index, dated.index)
    predicted = concord.predict(result.model, dated.tail()).to_frame()
    assert predicted.index.equals(dated.index[-5:]) and list(predicted) == ["cluster", "confidence", "novelty"]
    study = concord.stability(plants.to_numpy(), (2, 3), nulls=0).to_frame()
    assert study.index.equals(pd.RangeIndex(60)) and study.nunique()[["k2", "k3"]].tolist() == [2, 3]


@pytest.mark.parametrize("job", [concord.cluster, concord.stability, concord.combine])
def test_the_report_is_saved_and_shown(job, plants, tmp_path):
    data = plants.rank(pct=True).round() if job is concord.combine else plants
    result = job(data, 3, report=True)
    result.save_report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert page.rstrip().endswith("</html>") and "P01" in page
    assert f'srcdoc="{html.escape(page)}"' in result._repr_html_()
    with pytest.raises(concord.InvalidInput, match="report=True"):
        job(data, 3).save_report(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text("utf-8") == page


def test_a_notebook_shows_the_clusters_and_keeps_text_as_text(plants):
    shown = concord.cluster(plants.add_prefix("<img src=x>"), 3)._repr_html_()
    assert "3 clusters of 60 items" in shown and "<td>0</td><td>24</td>" in shown
    assert "&lt;img src=x&gt;" in shown and "<img" not in shown


def test_a_bar_is_drawn_in_a_notebook_or_on_request(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_DELAY", 0)
    X, shown = blobs(400, 100)[0], []  # a stored job, which tells of its progress at once
    concord.cluster(X, 3)
    assert capsys.readouterr().err == ""
    concord.cluster(X, 3, progress=True)
    assert capsys.readouterr().err.startswith("\r[")

    def display(content, raw, display_id=False):
        shown.append(content)
        return SimpleNamespace(update=display)

    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: SimpleNamespace(kernel=None)))
    monkeypatch.setitem(sys.modules, "IPython.display", SimpleNamespace(display=display))
    concord.cluster(X, 3, progress=False)
    assert shown == []
    concord.cluster(X, 3)
    assert shown[0]["text/html"].startswith("<progress") and shown[-1] == {"text/plain": ""}


@pytest.mark.parametrize("job", [concord.cluster, concord.stability])
def test_a_warning_says_what_to_try(job):
    cloud = pd.DataFrame(np.random.default_rng(1).normal(size=(200, 5))).add_prefix("sample")
    with pytest.warns(concord.ConcordWarning) as caught:
        job(cloud.rename(index="ENSG{:011d}".format), runs=20)
    said = " ".join(str(warning.message) for warning in caught)
    assert "looks transposed" in said and "try this next" in said
