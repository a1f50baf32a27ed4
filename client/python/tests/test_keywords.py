import inspect
from typing import get_args

import concord
import pytest
from concord.v1.preparation_pb2 import Preparation
from concord.v1.spec_pb2 import JobSpec
from concord.v1.stream_service_pb2 import StreamOptions
from google.protobuf.descriptor import FieldDescriptor as Field

# For each kind of job, its keywords that are no field of its options: further tables, and the job's own switches.
BESIDE_OPTIONS = {
    "cluster": {"previous", "with_tables"},
    "predict": {"model"},
    "stability": {"with_tables", "item_odds", "feature_odds"},
    "combine": {"clusterings"},
    "kmeans": {"start", "centroids"},
    "score": {"labels", "truth"},
    "inspect": set(),
    "pdist": set(),
    "linkage": set(),
}
TYPES = {
    Field.TYPE_BOOL: bool,
    Field.TYPE_INT32: int,
    Field.TYPE_UINT64: int,
    Field.TYPE_DOUBLE: float,
    Field.TYPE_STRING: str,
}


def fields_of(kind):
    spec = JobSpec.DESCRIPTOR.fields_by_name
    fields = {"seed": spec["seed"], **spec["preparation"].message_type.fields_by_name}
    fields |= spec[kind].message_type.fields_by_name
    if resampling := fields.pop("resampling", None):
        fields |= resampling.message_type.fields_by_name
    if kind in ("cluster", "stability", "combine"):
        fields |= {"map": spec["map"], "report": spec["view"]}
    fields.pop("cut", None)  # the functions cut and fcluster do that
    return fields


@pytest.mark.parametrize("kind", BESIDE_OPTIONS)
def test_the_keywords_are_the_fields_of_the_api(kind):
    parameters, fields = inspect.signature(getattr(concord, kind)).parameters, fields_of(kind)
    assert parameters.keys() - {"data", "client", "progress"} == fields.keys() | BESIDE_OPTIONS[kind]
    for name, field in fields.items():
        if field.type in TYPES and not field.is_repeated:
            annotation = parameters[name].annotation
            assert TYPES[field.type] in (annotation, *get_args(annotation)), name


def test_the_estimator_has_the_keywords_of_cluster():
    keywords = inspect.signature(concord.cluster).parameters.keys() - {"data", "k", "seed"}
    assert concord.ConsensusClustering().get_params().keys() == keywords | {"n_clusters", "random_state"}


def test_a_stream_has_the_keywords_of_its_options():
    fields = {*StreamOptions.DESCRIPTOR.fields_by_name, *Preparation.DESCRIPTOR.fields_by_name} - {"preparation"}
    assert inspect.signature(concord.Stream).parameters.keys() - {"name", "client", "producer", "rejects"} == fields


def test_no_function_takes_any_keyword():
    for name in concord.__all__:
        if inspect.isfunction(function := getattr(concord, name)):
            with pytest.raises(TypeError, match="did you mean 'client'"):
                function(clint=None)
