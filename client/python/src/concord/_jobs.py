"""One job, from its data to its result."""

import contextlib
import math
import time
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field

from grpc import StatusCode

from concord._connection import Connection
from concord._datasets import uploaded
from concord._errors import ConcordError, failure_error
from concord._keywords import OnProgress
from concord._models import uploaded_model
from concord._result import Collector, Result
from concord._servers import Servers, request_id
from concord._table import Table
from concord.v1 import job_service_pb2 as jobs
from concord.v1.spec_pb2 import JobSpec

Responses = Generator[jobs.RunResponse, None, None]

_MAIN = "data"  # the role of a job's first table
_NAME = "python"  # in lists of jobs and datasets
_INLINE_BYTES = 256 << 10  # the most for which storing a job costs more than starting it again would


@dataclass
class Job:
    spec: JobSpec
    data: Table
    others: Mapping[str, Table] = field(default_factory=dict)
    model: bytes = b""
    ids: bool = False  # whether the result needs them
    progress: OnProgress = None


def compute(connection: Connection, job: Job) -> Result:
    """Run a job, and leave nothing on the servers but a large model, which the next call may use."""
    if len(job.model) <= _INLINE_BYTES:
        return _compute(connection._servers(), job)
    kept, model, job.model = connection._models(), job.model, b""
    try:
        job.spec.model = kept.id_of(model)
        return _compute(connection._servers(), job)
    except ConcordError as error:
        if error.code != StatusCode.NOT_FOUND or job.spec.model not in str(error):
            raise
    kept.forget(model)  # someone has deleted it
    job.spec.model = kept.id_of(model)
    return _compute(connection._servers(), job)


def _compute(servers: Servers, job: Job) -> Result:
    if request := _inline_request(job):
        try:
            return _collect(servers.stream("JobService/Run", lambda: request), job.progress)
        except ConcordError as error:
            if error.code != StatusCode.RESOURCE_EXHAUSTED:  # a server limits its inline calls, but a job can wait
                raise
    with contextlib.ExitStack() as uploads:
        created = _create(servers, job, uploads)
        with _deleted_after(servers, created):
            uploads.close()
            return fetch(servers, created, job.progress)


def submit(servers: Servers, job: Job) -> str:
    """Start a job that the servers keep, and return its id."""
    with contextlib.ExitStack() as uploads:
        return _create(servers, job, uploads)


def _inline_request(job: Job) -> jobs.RunRequest | None:
    """Return the job as one message, if it is small. Only a stored job has a report."""
    tables = {_MAIN: job.data, **job.others}
    if job.spec.view or any(table.stored for table in tables.values()):
        return None
    if sum(table.estimated_bytes() for table in tables.values()) > _INLINE_BYTES:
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


def _create(servers: Servers, job: Job, uploads: contextlib.ExitStack) -> str:
    """Store a job. What it uploads for that is deleted when `uploads` closes."""
    if job.model:
        job.spec.model = uploads.enter_context(uploaded_model(servers, job.model))
    job.spec.dataset = uploads.enter_context(uploaded(servers, job.data, _NAME, ids=job.ids))
    for role, table in job.others.items():
        job.spec.other_datasets[role] = uploads.enter_context(uploaded(servers, table, _NAME, ids=job.ids))
    name = job.data.stored.name if job.data.stored else _NAME
    create = jobs.CreateJobRequest(request_id=request_id(), display_name=name, spec=job.spec)
    try:
        return str(servers.call("JobService/CreateJob", create).job.id)
    except KeyboardInterrupt:
        with contextlib.suppress(ConcordError):  # it may have been created, and a repeat tells its id
            _tidy(servers, servers.call("JobService/CreateJob", create, patience=0).job.id)
        raise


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
            _tidy(servers, job)


def _tidy(servers: Servers, job: str) -> None:
    servers.tidy("JobService/DeleteJob", jobs.DeleteJobRequest(job=job))


def delete(servers: Servers, job: str) -> None:
    servers.call("JobService/DeleteJob", jobs.DeleteJobRequest(job=job, request_id=request_id()))


def wait(servers: Servers, job_id: str, progress: OnProgress, timeout: float | None = None) -> jobs.Job:
    """Return a stored job once it has succeeded."""
    deadline = time.monotonic() + (math.inf if timeout is None else timeout)
    job, request = jobs.Job(state=jobs.JOB_STATE_RUNNING), jobs.WatchJobRequest(job=job_id)
    while job.state == jobs.JOB_STATE_RUNNING:
        with contextlib.closing(servers.stream("JobService/WatchJob", lambda: request)) as news:
            for response in news:
                job = response.job
                if job.state == jobs.JOB_STATE_RUNNING and time.monotonic() >= deadline:
                    raise TimeoutError(f"job {job_id} is still running after {timeout} s")
                if job.state == jobs.JOB_STATE_RUNNING and progress:
                    progress(job.progress)
    if job.state == jobs.JOB_STATE_FAILED:
        raise failure_error(job.failure)
    if job.state != jobs.JOB_STATE_SUCCEEDED:
        raise ConcordError(f"job {job_id} was cancelled", StatusCode.CANCELLED)
    return job


def fetch(servers: Servers, job_id: str, progress: OnProgress) -> Result:
    """Wait for a stored job, and read all of its outputs, with the report in place of the view that it is drawn from."""
    job, collector = wait(servers, job_id, progress), Collector()
    collector.begin(job.summary)
    for output in job.outputs:
        name = "report" if output.name == "view" else output.name
        _read(servers, jobs.ReadResultRequest(job=job_id, output=name), collector)
    return collector.result()


def _read(servers: Servers, request: jobs.ReadResultRequest, collector: Collector) -> None:
    with contextlib.closing(servers.stream("JobService/ReadResult", lambda: request)) as responses:
        for response in responses:
            if response.HasField("chunk"):  # else a heartbeat
                collector.add(request.output, response.chunk)
                request.first_chunk += 1
