import json
import os
import warnings
from pathlib import Path

import anndata
import concord
import numpy as np
import pandas as pd
import pytest
from conftest import assert_as_command, blobs, command, same_partition
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

WHOLE = np.random.default_rng(1).poisson(0.7, (40, 6))


def wild(name):
    folder = os.environ.get("CONCORD_DATA", "")
    if not os.path.exists(folder):
        pytest.skip(f"needs the public data wild/{name} (set CONCORD_DATA: see docs/public-data.md)")
    path = Path(folder, "wild", name)
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {path}")
    return path


def with_repeats(dense):
    """Return CSR whose entries are split in two, and out of order."""
    columns = np.tile(np.arange(dense.shape[1])[::-1], 2 * len(dense))
    starts = np.arange(len(dense) + 1) * 2 * dense.shape[1]
    return sparse.csr_array((np.tile(dense[:, ::-1] / 2, 2).ravel(), columns, starts), dense.shape)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda x: np.repeat(x, 2, axis=1)[:, ::2],
        *(lambda x, dtype=dtype: x.astype(dtype) for dtype in ("u1", "f2", ">f8", object, str)),
        *(lambda x, dtype=dtype: pd.DataFrame(x).astype(dtype) for dtype in ("f4", "Int64", object, str)),
        lambda x: pd.Series(list(x)),
        lambda x: pd.DataFrame({"a": x[:, 0], "vector": x[:, 1:5].tolist(), "b": x[:, 5]}, index=[7] * len(x)),
        sparse.csr_matrix,
        sparse.csc_array,
        sparse.coo_array,
        with_repeats,
    ],
)
def test_every_form_holds_the_same_numbers(form):
    np.testing.assert_allclose(concord.pdist(form(WHOLE)), pdist(WHOLE))


def test_bits_are_numbers():
    np.testing.assert_allclose(concord.pdist(pd.DataFrame(WHOLE > 0), "hamming"), pdist(WHOLE > 0, "hamming"))


def test_masked_cells_are_missing():
    assert concord.inspect(np.ma.masked_equal(WHOLE, 2))["missing"] == np.sum(WHOLE == 2)


def test_a_mixed_frame_gives_what_the_command_gives(tmp_path):
    X, truth = blobs(90)
    frame = pd.DataFrame(X * [1, 100, 0.01, 1], columns=["a", "b", "größe", "d"])
    frame.iloc[3], frame.iloc[5, 1] = np.nan, np.nan
    frame = frame.assign(
        id=np.arange(90) + 1000,
        year=2000 + truth,
        zip=[f"0{1000 + i % 7}" for i in range(90)],
        seen=pd.date_range("2020-01-01", periods=90),
        kind=pd.Categorical.from_codes(np.arange(90) % 3 - 1, ["x", "y"]),
        flag=np.arange(90) % 2 == 0,
    )
    frame.to_csv(tmp_path / "t.csv", index=False)
    before = frame.copy()
    with pytest.warns(concord.ConcordWarning, match="flag") as caught:
        result = concord.cluster(frame, 5)
    assert caught[0].filename == __file__ and result.labels[3] == -1
    assert_as_command(result.labels, result.confidence, "cluster", tmp_path / "t.csv", "-k5")
    result = concord.cluster(frame, 5, categorical=["kind", -1])
    assert_as_command(result.labels, result.confidence, "cluster", tmp_path / "t.csv", "-k5", "--categorical=kind,flag")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("name", ["penguins.csv", "penguins_raw.csv", "college_write_csv.csv"])
def test_real_frames_give_what_the_command_gives(name):
    result = concord.cluster(pd.read_csv(wild(name)), 3)
    assert_as_command(result.labels, result.confidence, "cluster", wild(name), "-k3")


def test_a_stray_word_is_an_error(plants):
    plants = plants.astype(object)
    plants.iloc[6, 1] = "broken"
    for data, column in (plants, "'leaf_length_cm'"), (plants.to_numpy(), "column 2"):
        with pytest.raises(concord.InvalidInput, match=f"item 7 has 'broken' in .*{column}"):
            concord.cluster(data, 3)
        assert concord.inspect(data, drop=1)["features"] == 3


def test_chunks_are_halved_until_they_fit(remote):
    X, truth = blobs(600)
    frame = pd.DataFrame(X).assign(note=[str(i) + "x" * 20_000 for i in range(600)])
    assert same_partition(concord.kmeans(frame, 3, client=remote).labels, truth)


@pytest.mark.parametrize("backed", [None, "r"])
def test_raw_counts_in_anndata_are_normalised(tmp_path, backed):
    rng, truth = np.random.default_rng(1), np.arange(120) % 2
    counts = rng.poisson(rng.gamma(0.5, size=(2, 200))[truth] * rng.choice([1, 30], (120, 1)))
    anndata.AnnData(sparse.csr_matrix(counts, dtype="f4")).write_h5ad(tmp_path / "t.h5ad")
    data = anndata.read_h5ad(tmp_path / "t.h5ad", backed=backed)
    result, normalised = concord.cluster(data, 2), concord.cluster(counts, 2)
    assert same_partition(result.labels, truth)
    assert result.summary["preparation"]["steps"] == normalised.summary["preparation"]["steps"]


@pytest.mark.parametrize(
    ("name", "items", "missing", "total"), [("tcells.h5ad", 8, 0, 11), ("pbmc3k_100_legacy.h5ad", 100, 2556, -108.554)]
)
def test_real_anndata(name, items, missing, total):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        data = anndata.read_h5ad(wild(name))
    seen = concord.inspect(data)
    assert (seen["items"], seen["missing"], seen["sum"]) == (items, missing, pytest.approx(total, abs=1e-3))
    for table in data, data.obsm["X_pca"]:
        labels = concord.cluster(table, 2).labels
        assert len(labels) == items and labels.max() == 1


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (np.zeros((0, 3)), {}, ValueError, r"shape \(0, 3\)"),
        (np.zeros((2, 3, 4)), {}, ValueError, "items × features"),
        ([[1, 2], [3]], {}, ValueError, "same length"),
        (WHOLE * 1j, {}, ValueError, "real numbers"),
        ([[1, 2], [3, np.inf]], {}, ValueError, "item 2 has an infinite value in column 2"),
        (pd.Series([[1, 2], [3]], name="e"), {}, ValueError, "column 'e' differ in length"),
        ({"a": [1, 2]}, {}, TypeError, "must be an array"),
        ("cells.h5ad", {}, TypeError, "read a file first"),
        (WHOLE, {"k": 0}, ValueError, "at least 1"),
        (WHOLE, {"k": 2.5}, ValueError, "whole number"),
        (WHOLE, {"k": 100}, ValueError, "100"),
        (WHOLE, {"seed": -1}, ValueError, "seed"),
        (WHOLE, {"base_k": [2, 3, 4]}, ValueError, "pair"),
        (WHOLE, {"drop": [6]}, ValueError, "no column 6"),
        (WHOLE, {"weights": [1, 2]}, ValueError, "a value for each of the"),
        (WHOLE, {"metod": "ward"}, TypeError, "did you mean 'method'"),
        (WHOLE, {"method": "wart"}, ValueError, "wart"),
    ],
)
def test_bad_input_is_named(data, options, error, message):
    with pytest.raises(error, match=message):
        concord.cluster(data, **{"k": 2, **options})


def test_a_sparse_value_past_single_precision_is_explained():
    with pytest.raises(concord.InvalidInput, match="single precision"):
        concord.pdist(sparse.csr_matrix([[0, 1e60], [1, 0]]))


SPELLED = {
    "gaps": ["1.5", "NA", "n/a", "-", "2", "?"],
    "padded": ["05", "12", "07", "31", "05", "09"],
    "shown": ["$1,200.50", "(3)", "15%", "4", "5", "6"],
    "vector": ["[1, 2, 3]", "NA", "[4, 5, 6]", "[7, 8, 9]", "[1, 1, 1]", "[2, 2, 2]"],
    "zip": ["01005", "10115", "01005", "10115", "20095", "20095"],
    "kind": ["a", "NA", "None", "a", "b", "b"],
}


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("repeats", [1, 9000])
def test_text_is_typed_as_the_command_types_it(tmp_path, named, repeats):
    frame = pd.DataFrame({name: cells * repeats for name, cells in SPELLED.items()})
    frame.to_csv(tmp_path / "t.csv", index=False, header=named)
    printed = json.loads(command("inspect", tmp_path / "t.csv", "--json", "--header", "yes" if named else "no"))
    seen = concord.inspect(frame if named else frame.to_numpy(object))
    for summary in printed, seen:
        summary["columns"] = [(c["role"], c["missing"], c.get("low"), c.get("high")) for c in summary["columns"]]
    assert seen["columns"] == printed["columns"] and seen["sum"] == pytest.approx(printed["sum"])
    assert seen["features"] == (6 if named else 7)


def test_a_late_stray_word_is_found():
    with pytest.raises(concord.InvalidInput, match="item 90001 has 'oops' in column 1"):
        concord.inspect(np.array(["1.5"] * 90_000 + ["oops"]))


def test_text_that_columns_leaves_out_is_not_sent(remote):
    X, truth = blobs(30)
    frame = pd.DataFrame({"x": X[:, 0], "kind": ["a", "b", "c"] * 10, "note": ["x" * (5 << 20)] + [""] * 29})
    assert same_partition(concord.kmeans(frame, 3, columns=["x", "kind"], client=remote).labels, truth)
    with pytest.raises(concord.InvalidInput, match="item 1 takes"):
        concord.kmeans(frame, 3, client=remote)


def test_antibodies_in_anndata_are_no_features():
    data = anndata.AnnData(sparse.csr_matrix(WHOLE * [1, 1, 1, 1, 1, 0.5]))
    data.var["feature_types"] = pd.Categorical(["Gene Expression"] * 5 + ["Antibody Capture"])
    seen, genes = concord.inspect(data), concord.inspect(data[:, :5].copy())
    assert seen["features"] == 5 and seen["preparation"]["steps"] == genes["preparation"]["steps"]
    assert concord.inspect(data[:, 5:].copy())["features"] == 1


def test_sparse_distances_must_list_every_pair():
    X, _ = blobs(30)
    square = squareform(pdist(X))
    np.testing.assert_allclose(
        concord.linkage(sparse.csr_array(square), input="distances"), concord.linkage(X), rtol=1e-6
    )
    with pytest.raises(concord.InvalidInput, match="leaves out some pairs"):
        concord.linkage(sparse.csr_array(square * (square < 10)), input="distances")


def test_scipys_functions_use_every_number_of_a_frame():
    frame = pd.DataFrame({"t": np.arange(20), "year": 2000 + np.arange(20) % 3, "x": blobs(20)[0][:, 0]})
    np.testing.assert_allclose(concord.pdist(frame.assign(kind="a")), pdist(frame))
    np.testing.assert_allclose(concord.pdist(frame, drop="t"), pdist(frame[["year", "x"]]))
    np.testing.assert_allclose(concord.linkage(frame, "ward"), concord.linkage(frame.to_numpy(), "ward"))
