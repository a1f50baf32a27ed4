"""The API's results as arrays."""

import functools
import io
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from google.protobuf.json_format import MessageToDict
from numpy.typing import NDArray

from concord._display import report_html, summary_html
from concord._errors import InvalidInput
from concord.v1 import result_pb2
from concord.v1.spec_pb2 import Summary

if TYPE_CHECKING:
    from pandas import DataFrame

Records = dict[str, NDArray[Any]]


@dataclass(eq=False)
class Labels:
    """The clusters of items, in their order. A field is None where the job gives none."""

    labels: NDArray[np.int32]
    """From 0, largest cluster first unless they are those of a previous model; -1 for an item without a cluster."""
    confidence: NDArray[np.float32] | None = None
    novelty: NDArray[np.float32] | None = None
    ids: list[str] | None = field(default=None, repr=False)
    index: Any = field(default=None, repr=False)
    """The index of the DataFrame or AnnData that was labelled, unless it only counts."""

    def to_frame(self) -> "DataFrame":
        """Return a row for each item, under its id: `cluster`, and whichever of `confidence` and `novelty` there are."""
        columns = {"cluster": self.labels, "confidence": self.confidence, "novelty": self.novelty}
        present = {name: values for name, values in columns.items() if values is not None}
        return _frame(present, self.ids if self.index is None else self.index)


@dataclass(eq=False)
class Result:
    """All that a job made."""

    summary: dict[str, Any]
    """What the command prints with --json. Its clusters count from 1."""
    outputs: dict[str, Any]
    """Labels, arrays and bytes by name, the main one first."""
    job: str | None = None
    """The id of the job, if a server still keeps it."""
    _levels: Sequence[result_pb2.Levels] = ()  # decoded on demand, as they are several times the size of the labels

    @property
    def labels(self) -> NDArray[np.int32]:
        return self._main.labels

    @property
    def confidence(self) -> NDArray[np.float32] | None:
        return self._main.confidence

    @property
    def map(self) -> NDArray[np.float64] | None:
        """With map=True, x and y for each item, close for those that are often clustered together."""
        return self.outputs.get("map")

    @functools.cached_property
    def levels(self) -> dict[str, NDArray[np.int32]]:
        """The labels at each nested level of a `cluster` result, coarse to fine, under names such as "k3"."""
        if not self._levels:
            return {}
        names = [f"k{k}" for k in self._levels[0].ks]
        clusters = _column(self._levels, "clusters", np.int32)
        return dict(zip(names, clusters.reshape(-1, len(names)).T - 1, strict=True))

    @property
    def markers(self) -> "DataFrame | None":
        """With markers=True, how each feature sets each cluster apart, best first. Clusters count from 0."""
        return _frame(self.outputs["markers"]) if "markers" in self.outputs else None

    @property
    def exemplars(self) -> "DataFrame | None":
        """With markers=True, the most typical items of each cluster. Clusters and rows count from 0."""
        return _frame(self.outputs["exemplars"]) if "exemplars" in self.outputs else None

    @property
    def model(self) -> bytes | None:
        """The bytes of the model file, which `predict` takes; None if the job makes none."""
        return self.outputs.get("model")

    @property
    def k(self) -> int:
        return int(self.summary["k"])

    def to_frame(self) -> "DataFrame":
        """Return a row for each item, under its id: its cluster and confidence, each level, and x and y of the map."""
        frame = self._main.to_frame()
        by_k = {
            name.removeprefix("labels_"): each.labels
            for name, each in self.outputs.items()
            if name.startswith("labels_k")
        }
        points = dict(zip("xy", self.map.T, strict=True)) if self.map is not None else {}
        return frame.assign(**self.levels, **by_k, **points)

    def save_report(self, path: str | os.PathLike[str]) -> None:
        """Write the report, one HTML file."""
        if "report" not in self.outputs:
            raise InvalidInput("this result has no report: ask cluster, stability or combine for one with report=True")
        Path(path).write_bytes(self.outputs["report"])

    def _repr_html_(self) -> str | None:
        if "report" in self.outputs:
            return report_html(self.outputs["report"])
        return summary_html(self.summary) if "sizes" in self.summary else None

    @property
    def _main(self) -> Labels:
        if "labels" not in self.outputs:
            raise AttributeError("this job gives no labels")
        labels: Labels = self.outputs["labels"]
        return labels

    def __repr__(self) -> str:
        facts = (f"{name}={value!r}" for name, value in self.summary.items() if not isinstance(value, dict | list))
        return f"Result({', '.join([*facts, f'outputs={list(self.outputs)}'])})"


def _frame(columns: Records, index: Any = None) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(columns, index=index)


class Collector:
    """Gathers the summary and the chunks of a job."""

    def __init__(self) -> None:
        self.begin(Summary())

    def begin(self, summary: Summary) -> None:
        """Take the summary, which comes before all chunks."""
        self._summary = summary
        self._parts: dict[str, list[Any]] = {}
        self._arrays: dict[str, tuple[Any, int]] = {}  # with the number of cells that are filled

    def add(self, output: str, chunk: result_pb2.ResultChunk) -> None:
        parts = self._parts.setdefault(output, [])
        if chunk.HasField("numbers"):
            if not chunk.numbers.ids:  # which come before the cells, whose rows are in the order of the labels
                self._add_numbers(output, chunk.numbers)
        elif content := chunk.WhichOneof("content"):
            parts.append(getattr(chunk, content))

    def _add_numbers(self, output: str, numbers: result_pb2.Numbers) -> None:
        """Put the next numbers in their whole array, which may take most of the memory."""
        singles = numbers.float32s
        cells = np.frombuffer(singles, "<f4") if singles else np.frombuffer(numbers.float64s, "<f8")
        array, filled = self._arrays.get(output) or (np.empty(tuple(numbers.shape), cells.dtype), 0)
        array.reshape(-1)[filled : filled + len(cells)] = cells
        self._arrays[output] = array, filled + len(cells)

    def result(self) -> Result:
        levels = self._parts.pop("levels", ())
        outputs = {name.removesuffix(".npy"): self._output(name) for name in self._parts}
        return Result(as_dict(getattr(self._summary, self._summary.WhichOneof("kind"))), outputs, _levels=levels)

    def _output(self, name: str) -> Any:
        if name in self._arrays:
            return self._arrays[name][0]
        parts = self._parts[name]
        if parts and isinstance(parts[0], result_pb2.Labels):
            return labels_of(parts)
        if parts and isinstance(parts[0], result_pb2.Merges):
            columns = "left", "right", "heights", "sizes"
            return np.column_stack([_column(parts, column, np.float64) for column in columns])
        if parts and isinstance(parts[0], result_pb2.Records):
            return _records_of(parts)
        data = b"".join(parts)
        return np.load(io.BytesIO(data)) if name.endswith(".npy") else data


def as_dict(message: Any) -> dict[str, Any]:
    return dict(MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True))


def labels_of(parts: Sequence[result_pb2.Labels]) -> Labels:
    ids = list(chain.from_iterable(part.ids for part in parts))
    clusters = _column(parts, "clusters", np.int32)
    confidence = _column(parts, "confidences", np.float32)
    novelty = _column(parts, "novelties", np.float32)
    return Labels(clusters - 1, confidence if len(confidence) else None, novelty if len(novelty) else None, ids or None)


def _records_of(parts: Sequence[result_pb2.Records]) -> Records:
    """Join the parts. Whole numbers are clusters and rows, which the API counts from 1."""
    records: Records = {}
    for pieces in zip(*(part.columns for part in parts), strict=True):
        name = pieces[0].name
        if pieces[0].texts:
            records[name] = _column(pieces, "texts", object)
        elif pieces[0].integers:
            records[name] = _column(pieces, "integers", np.int32) - 1
        else:
            records[name] = _column(pieces, "numbers", np.float64)
    return records


def _column(parts: Sequence[Any], name: str, dtype: type) -> NDArray[Any]:
    """Join a repeated field of several messages."""
    return np.fromiter(chain.from_iterable(getattr(part, name) for part in parts), dtype)
