"""Tables that a server stores."""

import contextlib
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from concord._servers import Servers, request_id
from concord._table import Table
from concord.v1 import dataset_service_pb2 as datasets
from concord.v1.table_pb2 import Schema

_CHUNKS_IN_FLIGHT = 4


@dataclass(frozen=True)
class Dataset:
    """Data that a server holds. A job takes it in place of the data itself, and nothing is sent again."""

    id: str
    name: str
    rows: int
    _schema: Schema = field(default_factory=Schema, repr=False, compare=False)  # empty if it was found by its id

    def _table(self) -> Table:
        return Table(self._schema, np.empty((self.rows, 0)), stored=self)


def upload(servers: Servers, table: Table, name: str, *, ids: bool) -> Dataset:
    """Store a table. Chunks are sent while the next are packed."""
    if table.stored:
        return table.stored
    create = datasets.CreateDatasetRequest(request_id=request_id(), display_name=name, schema=table.schema)
    dataset = servers.call("DatasetService/CreateDataset", create).dataset.id
    senders = ThreadPoolExecutor(_CHUNKS_IN_FLIGHT)
    try:
        sent: deque[Future[Any]] = deque()  # awaited in order, so that bad data always gets the same message
        for first, rows in table.chunks(ids=ids):
            if len(sent) == _CHUNKS_IN_FLIGHT:
                sent.popleft().result()
            append = datasets.AppendRowsRequest(dataset=dataset, first_row=first, rows=rows)
            sent.append(senders.submit(servers.call, "DatasetService/AppendRows", append))
        for future in sent:
            future.result()
        servers.call("DatasetService/FinishDataset", datasets.FinishDatasetRequest(dataset=dataset, rows=table.count))
    except BaseException:
        _tidy(servers, dataset)
        raise
    finally:
        senders.shutdown(wait=False)
    return Dataset(dataset, name, table.count, table.schema)


@contextlib.contextmanager
def uploaded(servers: Servers, table: Table, name: str, *, ids: bool) -> Iterator[str]:
    """Give the id of a table, which is stored for as long as the context lasts unless it was already."""
    dataset = upload(servers, table, name, ids=ids)
    try:
        yield dataset.id
    finally:
        if not table.stored:
            _tidy(servers, dataset.id)


def delete_dataset(servers: Servers, dataset: Dataset) -> None:
    servers.call(
        "DatasetService/DeleteDataset", datasets.DeleteDatasetRequest(dataset=dataset.id, request_id=request_id())
    )


def _tidy(servers: Servers, dataset: str) -> None:
    servers.tidy("DatasetService/DeleteDataset", datasets.DeleteDatasetRequest(dataset=dataset))
