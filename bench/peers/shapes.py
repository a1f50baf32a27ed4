"""Write an input of an awkward shape as OUT/SHAPE-ITEMS.npy (.mtx if sparse), with its true groups as .labels.

usage: shapes.py OUT SEED SHAPE-ITEMS
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import io, sparse

Rng = np.random.Generator
Labelled = tuple[Any, Any]


def mixture(rng: Rng, offsets: Any, groups: int, spread: float) -> Labelled:
    y = rng.choice(groups, len(offsets), p=rng.dirichlet(np.full(groups, 8.0)))
    return rng.normal(0, spread, (groups, offsets.shape[1]))[y] + offsets, y


def wide(rng: Rng, n: int) -> Labelled:
    return mixture(rng, rng.normal(size=(n, 30_000)), 6, 0.1)


def tall(rng: Rng, n: int) -> Labelled:
    return mixture(rng, rng.normal(size=(n, 4)), 8, 6)


def heavy(rng: Rng, n: int) -> Labelled:
    """Student's t with two degrees of freedom, which has no variance."""
    return mixture(rng, rng.standard_t(2, (n, 24)), 12, 5)


def many(rng: Rng, n: int) -> Labelled:
    return mixture(rng, rng.normal(size=(n, 32)), 400, 1.5)


def noise(rng: Rng, n: int) -> Labelled:
    return rng.normal(size=(n, 100)), np.zeros(n)


def copies(rng: Rng, n: int) -> Labelled:
    """Every row is one of 300."""
    x, y = mixture(rng, rng.normal(size=(300, 12)), 5, 4)
    drawn = rng.integers(0, len(x), n)
    return x[drawn], y[drawn]


def counts(rng: Rng, n: int) -> Labelled:
    """Some 600 molecules a cell among 15,000 genes, of which about 3% are then not zero."""
    genes, groups = 15_000, 10
    rates = rng.lognormal(0, 1.5, genes) * rng.lognormal(0, 0.5, (groups, genes))
    y = rng.integers(0, groups, n)
    cell = np.repeat(np.arange(n), rng.lognormal(6.4, 0.3, n).astype(int))
    gene = np.empty_like(cell)
    for group, rate in enumerate(rates):
        own = y[cell] == group
        gene[own] = rng.choice(genes, own.sum(), p=rate / rate.sum())
    return sparse.csr_array((np.ones(len(cell), np.int32), (cell, gene)), (n, genes)), y


def zipf(rng: Rng, n: int) -> Labelled:
    """Unit vectors of 384 features in 200 topics, the i-th with a share of 1/i. The noise is as long as a centre."""
    shares = 1 / np.arange(1, 201)
    y = rng.choice(len(shares), n, p=shares / shares.sum())
    x = rng.standard_normal((len(shares), 384), np.float32)[y] + rng.standard_normal((n, 384), np.float32)
    return x / np.linalg.norm(x, axis=1, keepdims=True), y


def junk(rng: Rng, n: int) -> Labelled:
    """Unit vectors of 384 features in 40 topics, and 15% in random directions, which are the last group."""
    centres = np.vstack([rng.standard_normal((40, 384), np.float32), np.zeros(384, np.float32)])
    y = np.where(rng.random(n) < 0.15, 40, rng.integers(0, 40, n))
    x = centres[y] + rng.standard_normal((n, 384), np.float32)
    return x / np.linalg.norm(x, axis=1, keepdims=True), y


def rare(rng: Rng, n: int) -> Labelled:
    """Ten large groups in 16 features, and three of 100 items."""
    y = rng.permutation(np.concatenate([rng.integers(0, 10, n - 300), np.repeat([10, 11, 12], 100)]))
    return rng.normal(0, 3, (13, 16))[y] + rng.normal(size=(n, 16)), y


def save_topics(rng: Rng, n: int, folder: Path) -> Any:
    """Save unit vectors of 768 features in four files: 1,000 topics, the i-th with a share of 1/i, in 30 fields."""
    folder.mkdir()
    topics, features = 1000, 768
    shares = 1 / np.arange(1, topics + 1)
    fields = rng.standard_normal((30, features), np.float32)
    centres = fields[rng.integers(0, len(fields), topics)] / 2 + rng.standard_normal((topics, features), np.float32)
    y = rng.choice(topics, n, p=shares / shares.sum())
    for part, own in enumerate(np.array_split(y, 4)):
        x = centres[own] + 1.5 * rng.standard_normal((len(own), features), np.float32)
        np.save(folder / f"part-{part}.npy", x / np.linalg.norm(x, axis=1, keepdims=True))
    return y


def save_long(rng: Rng, n: int, path: Path) -> Any:
    """Save ten Gaussian clusters in 16 features, a million items at a time."""
    groups, features = 10, 16
    centres = rng.normal(0, 1.6, (groups, features)).astype(np.float32)
    y = rng.integers(0, groups, n, np.uint8)
    with path.open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f4", "fortran_order": False, "shape": (n, features)})
        for own in np.array_split(y, max(1, n // 1_000_000)):
            (centres[own] + rng.standard_normal((len(own), features), np.float32)).tofile(file)
    return y


def main() -> None:
    out, rng = Path(sys.argv[1], sys.argv[3]), np.random.default_rng(int(sys.argv[2]))
    shape, items = sys.argv[3].split("-")
    shapes: list[Callable[[Rng, int], Labelled]] = [wide, tall, heavy, many, noise, copies, counts, zipf, junk, rare]
    if shape == "topics":
        y = save_topics(rng, int(items), out)
    elif shape == "long":
        y = save_long(rng, int(items), out.with_suffix(".npy"))
    else:
        x, y = {make.__name__: make for make in shapes}[shape](rng, int(items))
        if sparse.issparse(x):
            io.mmwrite(out.with_suffix(".mtx"), x)
        else:
            np.save(out.with_suffix(".npy"), x.astype(np.float32))
    with out.with_suffix(".labels").open("w") as file:
        for own in np.array_split(y, max(1, len(y) // 1_000_000)):
            file.write("\n".join(map(str, own.astype(int).tolist())) + "\n")


if __name__ == "__main__":
    main()
