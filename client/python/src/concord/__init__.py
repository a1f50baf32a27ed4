"""Consensus clustering with Concord. The work is done by a server: a private one, unless an address is given."""

from concord import tl
from concord._client import Client, JobStatus
from concord._datasets import Dataset
from concord._errors import ConcordError, ConcordWarning, InvalidInput, NotFittedError
from concord._estimator import ConsensusClustering
from concord._result import Labels, Result
from concord._stream import Stream
from concord._toolbox import cluster, combine, inspect, kmeans, predict, score, stability
from concord._trees import cophenet, cut, fcluster, inconsistent, leaves_list, linkage, newick, pdist

__all__ = [
    "Client",
    "ConcordError",
    "ConcordWarning",
    "ConsensusClustering",
    "Dataset",
    "InvalidInput",
    "JobStatus",
    "Labels",
    "NotFittedError",
    "Result",
    "Stream",
    "cluster",
    "combine",
    "cophenet",
    "cut",
    "fcluster",
    "inconsistent",
    "inspect",
    "kmeans",
    "leaves_list",
    "linkage",
    "newick",
    "pdist",
    "predict",
    "score",
    "stability",
    "tl",
]
