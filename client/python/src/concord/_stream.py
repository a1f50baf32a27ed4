"""Items that are labelled as they arrive."""

import contextlib
import itertools
import threading
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from concord._client import Client, servers_of
from concord._errors import InvalidInput, failure_error, warn
from concord._jobs import uploaded_model
from concord._request import fill, table_of
from concord._result import Labels, labels_of
from concord._servers import request_id
from concord._toolbox import checked_model
from concord.v1 import stream_service_pb2 as streams
from concord.v1.table_pb2 import Schema

_OPEN_BATCHES = 32  # that may be sent without having their labels
_BATCH_ROWS = 2048


class Stream:
    """A consensus that follows the items that it is sent. It is kept by the server, under its name, until deleted.

    A stream of that name is reused unless it differs in an option that is given. The options are those of
    `concord stream`: window, sample, runs, method, metric, seed, clusterings and the preparation's. `model` starts it
    from a fitted model's bytes. A cluster keeps its label for life: its id in the API and the command, less 1.
    """

    def __init__(
        self,
        name: str,
        k: int | None = None,
        *,
        model: bytes | None = None,
        client: Client | None = None,
        **options: Any,
    ) -> None:
        self.name, self._options, self._servers = name, {**options, "client": client}, servers_of(client)
        create = streams.CreateStreamRequest(request_id=request_id(), name=name, reuse=True)
        fill({"k": k, **options}, [create.options, create.options.preparation])
        with contextlib.ExitStack() as uploads:
            if model is not None:
                create.options.model = uploads.enter_context(uploaded_model(self._servers, checked_model(model)))
            self._created = self._servers.call("StreamService/CreateStream", create).stream
        self._id = self._created.id
        self._producer, self._sequence, self._sending = request_id(), itertools.count(1), threading.Lock()

    def send(self, data: Any, ids: Sequence[Any] | None = None, *, pace: bool = True) -> Labels:
        """Add items, and return their labels once they are durable. Each counts once, whichever servers fail.

        ids default to a DataFrame's own index. With `pace`, items are taken no faster than refits can follow them while
        the data is changing. In a stream of clusterings each row is one, and the labels are the consensus so far.
        """
        table = table_of(data, self._options)
        if ids is not None:
            if len(ids) != table.count:
                raise InvalidInput(f"there are {len(ids)} ids for {table.count} items")
            table.ids = list(ids)
        # One version labels a whole batch, so a batch must be small beside the window.
        window = self._created.options.window
        chunks = table.chunks(ids=True, most=min(max(window // 8, 1), _BATCH_ROWS) if window else _BATCH_ROWS)
        answers: list[streams.AppendItemsResponse] = []
        with self._sending:
            batches = (
                streams.AppendItemsRequest(sequence=next(self._sequence), rows=rows, first_row=first)
                for first, rows in chunks
            )
            while group := deque(itertools.islice(batches, _OPEN_BATCHES)):
                answers += self._exchange(table.schema, group, pace)
        for answer in answers:
            if answer.HasField("failure"):
                raise failure_error(answer.failure)
            if answer.problem:
                warn(f"the items have no clusters yet: {answer.problem}")
        parts = [answer.labels for answer in answers]
        return labels_of(parts[-1:] if self._created.options.clusterings else parts)

    def _exchange(
        self, schema: Schema, unanswered: "deque[streams.AppendItemsRequest]", pace: bool
    ) -> list[streams.AppendItemsResponse]:
        """Send batches, and after a failover those that have no answer yet."""
        header = streams.AppendItemsRequest(stream=self._id, producer=self._producer, schema=schema, pace=pace)
        answers = []
        call = self._servers.stream("StreamService/AppendItems", lambda: iter([header, *unanswered]))
        with contextlib.closing(call):
            for response in call:
                if response.HasField("labels") or response.HasField("failure"):
                    unanswered.popleft()
                    answers.append(response)
        return answers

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
