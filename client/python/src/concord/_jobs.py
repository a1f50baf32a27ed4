"""One job, from its data to its result."""

import contextlib
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from grpc import StatusCode

from concord._errors import ConcordError, failure_error
from concord._keywords import OnProgress
from concord._result import Collector, Result
from concord._servers import Servers, request_id
from concord._table import Table
from concord.v1 import dataset_service_pb2 as datasets
from concord.v1 import job_service_pb2 as jobs
from concord.v1 import model_service_pb2 as models
from concord.v1.spec_pb2 import JobSpec

Responses = Generator[jobs.RunResponse, None, None]

_MAIN = "data"  # the role of a job's first table
_NAME = "python"  # in lists of jobs and datasets
_INLINE_BYTES = 256 << 10  # the most for which storing a job costs more than starting it again would
_CHUNKS_IN_FLIGHT = 4
_PIECE_BYTES = 1 << 20


@dataclass
class Job:
    spec: JobSpec
    data: Table
    others: Mapping[str, Table] = field(default_factory=dict)
    model: bytes = b""
    ids: bool = False  # whether the result needs them
    progress: OnProgress = None


def compute(servers: Servers, job: Job) -> Result:
    if request := _inline_request(job):
        try:
            return _collect(servers.stream("JobService/Run", lambda: request), job.progress)
        except ConcordError as error:
            if error.code != StatusCode.RESOURCE_EXHAUSTED:  # a server limits its inline calls, but a job can wait
                raise
    return _as_stored_job(servers, job)


def _inline_request(job: Job) -> jobs.RunRequest | None:
    """Return the job as one message, if it is small."""
    tables = {_MAIN: job.data, **job.others}
    if len(job.model) + sum(table.estimated_bytes() for table in tables.values()) > _INLINE_BYTES:
        return None
    request = jobs.RunRequest(spec=job.spec, model=job.model, outputs=["*"])
    for role, table in tables.items():
        _, rows = next(table.chunks(ids=job.ids))
        if rows.count < table.count:
            return None
        message = request.table if role == _MAIN else request.other_tables[role]
        message.schema.CopyFrom(table.schema)
        message.rows.CopyFrom(rows)
    return request


def _collect(responses: Responses, progress: OnProgress) -> Result:
    collector = Collector()
    with contextlib.closing(responses):
        for response in responses:
            if response.HasField("summary"):
                collector.begin(response.summary)  # a call that is repeated sends everything again
            elif response.HasField("chunk"):
                collector.add(response.output, response.chunk)
            elif progress:
                progress(response.progress)
    return collector.result()


def _as_stored_job(servers: Servers, job: Job) -> Result:
    with contextlib.ExitStack() as uploads:
        if job.model:
            job.spec.model = uploads.enter_context(uploaded_model(servers, job.model))
        job.spec.dataset = uploads.enter_context(_uploaded(servers, job.data, job.ids))
        for role, table in job.others.items():
            job.spec.other_datasets[role] = uploads.enter_context(_uploaded(servers, table, job.ids))
        create = jobs.CreateJobRequest(request_id=request_id(), display_name=_NAME, spec=job.spec)
        try:
            created = servers.call("JobService/CreateJob", create).job.id
        except KeyboardInterrupt:
            with contextlib.suppress(ConcordError):  # it may have been created, and a repeat tells its id
                _delete(servers, servers.call("JobService/CreateJob", create, patience=0).job.id)
            raise
        with _deleted_after(servers, created):
            uploads.close()
            return fetch(servers, created, job.progress)


@contextlib.contextmanager
def _deleted_after(servers: Servers, job: str) -> Iterator[None]:
    """Delete a job once it is read, has failed or is interrupted. If the servers are lost, it is kept."""
    kept = False
    try:
        yield
    except ConcordError as error:
        if kept := error.code == StatusCode.UNAVAILABLE and not servers.private:
            message = f"{error}; Client.result({job!r}) may still fetch the job"
            raise ConcordError(message, error.code, job, error.reason) from None
        raise
    finally:
        if not kept:
            _delete(servers, job)


def _delete(servers: Servers, job: str) -> None:
    servers.tidy("JobService/DeleteJob", jobs.DeleteJobRequest(job=job))


def fetch(servers: Servers, job_id: str, progress: OnProgress) -> Result:
    """Wait for a stored job, and read all of its outputs."""
    job = jobs.Job(state=jobs.JOB_STATE_RUNNING)
    while job.state == jobs.JOB_STATE_RUNNING:
        with contextlib.closing(
            servers.stream("JobService/WatchJob", lambda: jobs.WatchJobRequest(job=job_id))
        ) as news:
            for response in news:
                job = response.job
                if progress and job.state == jobs.JOB_STATE_RUNNING:
                    progress(job.progress)
    if job.state == jobs.JOB_STATE_FAILED:
        raise failure_error(job.failure)
    if job.state != jobs.JOB_STATE_SUCCEEDED:
        raise ConcordError(f"job {job_id} was cancelled", StatusCode.CANCELLED)
    collector = Collector()
    collector.begin(job.summary)
    for output in job.outputs:
        _read(servers, jobs.ReadResultRequest(job=job_id, output=output.name), collector)
    return collector.result()


def _read(servers: Servers, request: jobs.ReadResultRequest, collector: Collector) -> None:
    with contextlib.closing(servers.stream("JobService/ReadResult", lambda: request)) as responses:
        for response in responses:
            if response.HasField("chunk"):  # else a heartbeat
                collector.add(request.output, response.chunk)
                request.first_chunk += 1


@contextlib.contextmanager
def _uploaded(servers: Servers, table: Table, ids: bool) -> Iterator[str]:
    """Store a table for as long as the context lasts. Chunks are sent while the next are packed."""
    create = datasets.CreateDatasetRequest(request_id=request_id(), display_name=_NAME, schema=table.schema)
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
        yield dataset
    finally:
        senders.shutdown(wait=False)
        servers.tidy("DatasetService/DeleteDataset", datasets.DeleteDatasetRequest(dataset=dataset))


@contextlib.contextmanager
def uploaded_model(servers: Servers, model: bytes) -> Iterator[str]:
    """Store a model for as long as the context lasts."""
    request = request_id()

    def pieces() -> Iterator[models.UploadModelRequest]:
        for low in range(0, len(model), _PIECE_BYTES):
            yield models.UploadModelRequest(
                request_id=request, display_name=_NAME, data=model[low : low + _PIECE_BYTES]
            )

    stored = servers.call("ModelService/UploadModel", pieces).model.id
    try:
        yield stored
    finally:
        servers.tidy("ModelService/DeleteModel", models.DeleteModelRequest(model=stored))
