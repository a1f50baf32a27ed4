"""Datasets and jobs that a server keeps."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ParamSpec

from typing_extensions import Unpack

from concord import _jobs, _toolbox
from concord import _keywords as keywords
from concord._connection import Connection
from concord._datasets import Dataset, delete_dataset, upload
from concord._errors import InvalidInput
from concord._keywords import OnProgress, with_keywords
from concord._progress import showing
from concord._request import table_of
from concord._result import Labels, Result
from concord.v1 import job_service_pb2 as jobs
from concord.v1.dataset_service_pb2 import GetDatasetRequest

Arguments = ParamSpec("Arguments")

_DETACHABLE = (_toolbox.cluster, _toolbox.stability, _toolbox.combine, _toolbox.kmeans)


@dataclass(frozen=True)
class JobStatus:
    """Where a stored job stands."""

    id: str
    name: str
    kind: str
    state: str
    """One of "running", "succeeded", "failed" and "cancelled"."""
    detail: str
    """What a running job is doing or waiting for, or why a job failed."""


class Client(Connection):
    """A connection to a cluster, or to a private server. It connects at its first call, and threads may share it.

    server: "HOST:PORT,…", or a list of them. Default: CONCORD_SERVER, or else a private server.
    token: default CONCORD_TOKEN.
    certs: a directory made by `concord certs`. Default: CONCORD_CERTS.
    threads: start a private server that uses at most this many cores.
    patience: the seconds for which a call keeps trying while no server can take it; 5 until one has first answered.
    """

    @with_keywords
    def upload(self, data: Any, name: str = "python", **options: Unpack[keywords.Upload]) -> Dataset:
        """Store data until it is deleted. This client's calls take the Dataset in place of the data.

        `drop` and `categorical` name the columns whose strings stay text, whatever they spell.
        """
        return upload(self._servers(), table_of(data, {**options, "client": self}), name, ids=True)

    def dataset(self, id: str) -> Dataset:
        """Return a stored dataset by its id."""
        found = self.call("DatasetService/GetDataset", GetDatasetRequest(dataset=id)).dataset
        return Dataset(found.id, found.display_name, found.rows)

    def submit(
        self, function: Callable[Arguments, Result], /, *arguments: Arguments.args, **options: Arguments.kwargs
    ) -> str:
        """Start a job, as in `submit(concord.cluster, data, k=3)`, and return its id. It is kept until it is deleted."""
        if function not in _DETACHABLE:
            raise InvalidInput(f"submit takes concord.cluster, stability, combine or kmeans, and not {function!r:.80}")
        return str(inspect.unwrap(function)(*arguments, **options, client=self, detach=True).job)

    def status(self, job: str) -> JobStatus:
        """Say where a job stands, without waiting."""
        return _status_of(self.call("JobService/GetJob", jobs.GetJobRequest(job=job)).job)

    def jobs(self) -> list[JobStatus]:
        """List the stored jobs, oldest first."""
        request, found = jobs.ListJobsRequest(), []
        while True:
            page = self.call("JobService/ListJobs", request)
            found += [_status_of(job) for job in page.jobs]
            if not page.next_page_token:
                return found
            request.page_token = page.next_page_token

    def wait(self, job: str, progress: OnProgress | bool = None, *, timeout: float | None = None) -> None:
        """Return once a job has succeeded, or raise its error. After `timeout` seconds, or Ctrl-C, the job goes on."""
        with showing(progress) as show:
            _jobs.wait(self._servers(), job, show, timeout)

    def result(self, job: str, progress: OnProgress | bool = None) -> Result:
        """Wait for a stored job, such as one that the command started with --detach, and return its result."""
        with showing(progress) as show:
            result = _jobs.fetch(self._servers(), job, show)
        result.job = job
        return _toolbox.warned(result)

    @with_keywords
    def predict(self, job: str, data: Any, **options: Unpack[keywords.Predict]) -> Labels:
        """Label new items with the model of a job that has succeeded. The model stays on the server."""
        options["client"] = self
        return _toolbox.predict(job, data, **options)

    def cancel(self, job: str) -> None:
        """Stop a job, unless it has ended."""
        self.call("JobService/CancelJob", jobs.CancelJobRequest(job=job))

    def delete(self, stored: str | Dataset) -> None:
        """Free a dataset, or the job that has this id. Jobs that were submitted with a dataset still finish."""
        if isinstance(stored, Dataset):
            delete_dataset(self._servers(), stored)
        else:
            _jobs.delete(self._servers(), stored)


def _status_of(job: Any) -> JobStatus:
    state = jobs.JobState.Name(job.state).removeprefix("JOB_STATE_").lower()
    detail = job.progress.waiting or job.progress.stage if state == "running" else job.failure.message
    return JobStatus(job.id, job.display_name, job.kind, state, detail)
