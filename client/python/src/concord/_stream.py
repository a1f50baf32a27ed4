"""Items that are labelled as they arrive."""

import contextlib
import functools
import itertools
import os
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from typing_extensions import Unpack

from concord import _keywords as keywords
from concord._client import Client
from concord._connection import servers_of
from concord._errors import InvalidInput, failure_error, warn
from concord._keywords import with_keywords
from concord._models import uploaded_model
from concord._rejects import mark_stray_words, new_columns, with_gaps, write_rejects
from concord._request import fill, table_of
from concord._result import Labels, labels_of
from concord._servers import request_id
from concord._table import Table
from concord._toolbox import model_or_id
from concord.v1 import stream_service_pb2 as streams
from concord.v1.dataset_service_pb2 import ParseColumnsRequest
from concord.v1.model_service_pb2 import PredictRequest
from concord.v1.table_pb2 import Schema

_OPEN_BATCHES = 32  # that may be sent without having their labels
_BATCH_ROWS = 2048
_PREDICTED_ROWS = 100_000

_Answer = tuple[int, streams.AppendItemsResponse]  # with the number of rows before its batch


class Stream:
    """A consensus that follows the items that it is sent. It is kept by the server, under its name, until deleted.

    A stream of that name is reused unless it differs in an option that is given. The options are those of
    `concord stream`: window, sample, runs, method, metric, seed, clusterings and the preparation's. `model` starts it
    from a model's bytes or a job's id. A cluster keeps its label for life: its id in the API and the command, less 1.

    To feed it from a queue, name this `producer` and give `send` a sequence number. With `rejects`, bad rows are
    appended to that file as JSON Lines and get the label -1, and the others go on.
    """

    @with_keywords
    def __init__(
        self,
        name: str,
        k: int | None = None,
        *,
        model: bytes | str | None = None,
        client: Client | None = None,
        producer: str | None = None,
        rejects: str | os.PathLike[str] | None = None,
        **options: Unpack[keywords.Stream],
    ) -> None:
        self.name, self._options, self._servers = name, {**options, "client": client}, servers_of(client)
        if producer == "":
            raise InvalidInput("the producer needs a name")
        if rejects is not None:
            write_rejects(rejects, None, [])  # so that a file that cannot be written is found before a row is lost
        create = streams.CreateStreamRequest(request_id=request_id(), name=name, reuse=True)
        fill({"k": k, **options}, [create.options, create.options.preparation])
        with contextlib.ExitStack() as uploads:
            if model is not None:
                model = model_or_id(model)
                if isinstance(model, bytes):
                    model = uploads.enter_context(uploaded_model(self._servers, model))
                create.options.model = model
            self._created = self._servers.call("StreamService/CreateStream", create).stream
        self._id = self._created.id
        self._producer, self._sequence, self._sending = producer or request_id(), itertools.count(1), threading.Lock()
        self._numbered, self._rejects, self._schema = producer is not None, rejects, Schema()

    def send(
        self, data: Any, ids: Sequence[Any] | None = None, *, pace: bool = True, sequence: int | None = None
    ) -> Labels:
        """Add items, and return their labels once they are durable. Each counts once, whichever servers fail.

        ids default to a DataFrame's own index. With `pace`, items are taken no faster than refits can follow them while
        the data is changing. In a stream of clusterings each row is one, and the labels are the consensus so far.
        With a `producer`, `sequence` is the number of the first row, such as its offset in a queue, and the others
        count up from it. Rows that the producer has sent before are labelled, but not added again.
        """
        if (sequence is None) == self._numbered:
            raise InvalidInput("the Stream's producer and send's sequence go together: give both or neither")
        if hasattr(type(data), "to_pandas"):  # Polars, Arrow
            data = data.to_pandas()
        fitting, problems = self._fit_to_columns(data)
        table = table_of(fitting, self._options)
        if ids is not None:
            if len(ids) != table.count:
                raise InvalidInput(f"there are {len(ids)} ids for {table.count} items")
            table.ids = list(ids)
        elif table.ids is None and sequence is not None:
            table.ids = [f"{self._producer}:{sequence + row}" for row in range(table.count)]
        answers = self._send_batches(table, pace, sequence)
        skipped = {first + row.row: row.problem for first, answer in answers for row in answer.skipped}
        if skipped and self._rejects is not None:
            start = 1 if sequence is None else int(sequence)
            write_rejects(self._rejects, data, ((i, start + i, problems.get(i, why)) for i, why in skipped.items()))
            warn(f"{len(skipped)} of {table.count} rows were put aside in {self._rejects}")
        for _, answer in answers:
            if answer.HasField("failure"):
                raise failure_error(answer.failure)
            if answer.problem:
                warn(f"the items have no clusters yet: {answer.problem}")
        if repeated := sum(answer.repeated_rows for _, answer in answers):
            warn(f"{repeated} of {table.count} rows have numbers that were sent before, and were not added again")
        parts = [answer.labels for _, answer in answers if answer.labels.clusters]
        if self._created.options.clusterings:
            return labels_of(parts[-1:])
        return with_gaps(labels_of(parts), table.count, skipped) if skipped else labels_of(parts)

    def _fit_to_columns(self, data: Any) -> tuple[Any, dict[int, str]]:
        """Drop a frame's columns that are new to the stream and, if rows may be put aside, mark those with stray words."""
        if not hasattr(data, "iloc") or data.ndim != 2 or self._created.options.clusterings:
            return data, {}
        if not self._schema.columns:
            request = streams.GetStreamRequest(stream=self._id, with_schema=True)
            self._schema = self._servers.call("StreamService/GetStream", request).schema
        if new := new_columns(data, self._schema):
            warn(f"ignoring the columns {new!r:.200}, which the stream does not have")
            data = data.drop(columns=new)
        if self._rejects is None:
            return data, {}
        return mark_stray_words(data, self._schema, lambda: self._missing)

    @functools.cached_property
    def _missing(self) -> set[str]:
        """The spellings of a missing value."""
        return set(self._servers.call("DatasetService/ParseColumns", ParseColumnsRequest()).missing)

    def _send_batches(self, table: Table, pace: bool, sequence: int | None) -> list[_Answer]:
        # One version labels a whole batch, so a batch must be small beside the window.
        window = self._created.options.window
        chunks = table.chunks(ids=True, most=min(max(window // 8, 1), _BATCH_ROWS) if window else _BATCH_ROWS)
        header = streams.AppendItemsRequest(
            stream=self._id,
            producer=self._producer,
            schema=table.schema,
            pace=pace,
            skip_bad_rows=self._rejects is not None,
        )
        answers: list[_Answer] = []
        with self._sending:
            batches = (
                streams.AppendItemsRequest(sequence=next(self._sequence), rows=rows, first_row=first)
                if sequence is None
                else streams.AppendItemsRequest(row_sequence=sequence + first, rows=rows, first_row=first)
                for first, rows in chunks
            )
            while group := deque(itertools.islice(batches, _OPEN_BATCHES)):
                answers += self._exchange(header, group)
                if self._numbered and answers[-1][1].HasField("failure"):
                    break
        return answers

    def _exchange(
        self, header: streams.AppendItemsRequest, unanswered: "deque[streams.AppendItemsRequest]"
    ) -> list[_Answer]:
        """Send batches, and after a failover those that have no answer yet. Numbered rows stop at a refusal."""
        answers = []
        call = self._servers.stream("StreamService/AppendItems", lambda: iter([header, *unanswered]))
        with contextlib.closing(call):
            for response in call:
                if response.HasField("labels") or response.HasField("failure"):
                    answers.append((unanswered.popleft().first_row, response))
                if self._numbered and response.HasField("failure"):
                    break
        return answers

    def predict(self, data: Any) -> Labels:
        """Label items with the stream's current model, without adding them. It waits for no job, and needs no worker."""
        table, version, parts = table_of(data, self._options), 0, []
        for first, rows in table.chunks(most=_PREDICTED_ROWS):
            request = PredictRequest(model=self._id, version=version, first_row=first)
            request.table.schema.CopyFrom(table.schema)
            request.table.rows.CopyFrom(rows)
            response = self._servers.call("ModelService/Predict", request)
            version = response.version
            parts.append(response.labels)
        return labels_of(parts)

    def labels(self) -> Labels:
        """Label the items that the stream retains, oldest first, with its current model."""
        request, parts = streams.ReadLabelsRequest(stream=self._id), []
        for response in self._servers.stream("StreamService/ReadLabels", lambda: request):
            if response.HasField("labels"):
                request.from_offset, request.version = response.next_offset, response.version
                parts.append(response.labels)
        return labels_of(parts)

    def remove(self, ids: Iterable[Any]) -> int:
        """Forget the retained items that have these ids, and return how many there were."""
        request = streams.RemoveItemsRequest(stream=self._id, ids=[ids] if isinstance(ids, str) else map(str, ids))
        return int(self._servers.call("StreamService/RemoveItems", request).removed)

    def watch(self, after: int = 0) -> Iterator[streams.StreamVersion]:
        """Yield each version of the model after the given one, with its clusters and events, and wait for more."""
        request = streams.WatchStreamRequest(stream=self._id, after_version=after)
        for response in self._servers.stream("StreamService/WatchStream", lambda: request):
            if response.HasField("version"):
                request.after_version = response.version.number
                yield response.version

    def info(self) -> streams.Stream:
        """Return the stream's options, its count of items and its current version."""
        info: streams.Stream = self._servers.call(
            "StreamService/GetStream", streams.GetStreamRequest(stream=self._id)
        ).stream
        return info

    def delete(self) -> None:
        """Free the stream's items and models."""
        request = streams.DeleteStreamRequest(stream=self._id, request_id=request_id())
        self._servers.call("StreamService/DeleteStream", request)

    def __repr__(self) -> str:
        return f"Stream({self.name!r})"
