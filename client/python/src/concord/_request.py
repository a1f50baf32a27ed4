"""Python's arguments as the API's options and tables."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

from concord._connection import servers_of
from concord._datasets import Dataset
from concord._errors import InvalidInput
from concord._keywords import unknown_option
from concord._table import Table, anndata_table, array_table
from concord._text import Typing
from concord.v1.dataset_service_pb2 import ParseColumnsRequest
from concord.v1.preparation_pb2 import Preparation

_COLUMN_LISTS = ("columns", "drop", "categorical")


def table_of(data: Any, options: Mapping[str, Any] | None = None, *, labels: bool = False) -> Table:
    """Take any supported data, without importing the library that it comes from."""
    if isinstance(data, Dataset):
        return data._table()
    options = options or {}
    used, dropped, categorical = (_listed(options.get(name)) for name in _COLUMN_LISTS)
    batch: Any = options.get("batch")

    def parse(request: ParseColumnsRequest) -> Any:
        return servers_of(options.get("client")).call("DatasetService/ParseColumns", request)

    typing = Typing(parse, used, dropped + categorical + ([] if np.ndim(batch) else _listed(batch)), labels)
    if hasattr(type(data), "var_names"):
        return with_obs(anndata_table(data), data, batch)
    if hasattr(type(data), "to_pandas"):  # Polars, Arrow
        data = data.to_pandas()
    if not hasattr(data, "iloc"):
        return array_table(data, typing)
    from concord._frame import frame_table, mark_ids

    table = frame_table(data, typing)
    if labels:
        mark_ids(data, table.schema)
    return table


def fill(options: Mapping[str, Any], messages: Iterable[Any], table: Table | None = None) -> None:
    """Set each option, unless it is None, in the first of the messages that has a field of its name."""
    homes = {
        field.name: (message, field) for message in reversed(list(messages)) for field in message.DESCRIPTOR.fields
    }
    for name, value in options.items():
        if name not in homes:
            raise unknown_option(name, homes)
        message, field = homes[name]
        if value is None:
            continue
        if isinstance(message, Preparation):
            value = _preparation_value(name, value, table)
        try:
            _set(message, field, value.item() if isinstance(value, np.generic) else value)
        except (TypeError, ValueError) as error:
            raise InvalidInput(f"{name} cannot be {value!r:.80}: {error}") from None


def with_weights(table: Table, weights: Any) -> tuple[Table, str]:
    """Return a table with the items' weights as its last column, and the server's name for that."""
    try:
        weights = np.asarray(weights, np.float64)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"the weights must be numbers: {error}") from None
    if weights.size and not weights.any():
        raise InvalidInput("every weight is zero")
    table = table.with_column("weights", weights)
    return table, _column(-1, table)


def with_batches(table: Table, batches: Any, name: str = "batch") -> tuple[Table, str]:
    """Return a table with the items' batches as its last column, and the server's name for that."""
    table = table.with_column(name, _batch_names(batches))
    return table, _column(-1, table)


def _batch_names(batches: Any) -> Any:
    """Return each item's batch as text, which is empty where it is missing."""
    values, places = batches, slice(None)
    if isinstance(getattr(batches, "dtype", None), np.dtype) and batches.dtype.kind in "biuf" and batches.ndim == 1:
        values, places = np.unique(np.asarray(batches), return_inverse=True)  # type: ignore[assignment]  # few are spelled out
    cells = np.asarray(values, object)
    gaps = np.asarray(values.isna()) if hasattr(values, "isna") else (cells != cells) | np.equal(cells, None)  # type: ignore[call-overload]  # noqa: PLR0124 - NaN
    return np.where(gaps, "", cells.astype(str))[places]


def with_obs(table: Table, adata: Any, batch: Any) -> Table:
    """Add the column of an AnnData's obs that `batch` names, if it does."""
    if not isinstance(batch, str) or batch not in adata.obs:
        return table
    table, _ = with_batches(table, adata.obs[batch], batch)
    table.schema.columns[-1].name = batch
    return table


def _set(message: Any, field: Any, value: Any) -> None:
    current = getattr(message, field.name)
    if hasattr(current, "extend"):
        current.extend(value)
    elif hasattr(current, "low"):
        current.low, current.high = _span(value)
    elif field.type != field.TYPE_INT32:
        setattr(message, field.name, value)
    elif value != "auto":
        # In a field without presence, 0 would silently mean the default.
        least = 0 if field.has_presence else 1
        if not isinstance(value, int) or value < least:
            raise ValueError(f"it must be a whole number of at least {least}")
        setattr(message, field.name, value)


def _span(value: Any) -> tuple[int, int]:
    """Take a number, a range, or a pair with both ends included."""
    if isinstance(value, range) and value.step == 1 and value:
        return value[0], value[-1]
    if isinstance(value, int):
        return value, value
    if isinstance(value, tuple | list) and len(value) == 2:
        return value[0], value[1]
    raise ValueError("it must be a number, a pair (low, high) or a range in steps of 1")


def _preparation_value(name: str, value: Any, table: Table | None) -> Any:
    if name in _COLUMN_LISTS:
        return [_column(reference, table) for reference in _listed(value)]
    if name in ("weights", "batch"):
        if np.ndim(value):
            raise InvalidInput(f"a stream's {name} must name a column of the data, and not be the values themselves")
        return _column(value, table)
    if name == "pca":
        return "off" if value is False else str(value)
    return value


def _listed(value: Any) -> list[Any]:
    return [] if value is None else [value] if isinstance(value, str | Integral) else list(value)


def _column(reference: Any, table: Table | None) -> str:
    """Turn a name, or a place from 0, into what the server takes: a name, or a number from 1."""
    if not isinstance(reference, Integral):
        return str(reference)
    place, names = int(reference), [column.name for column in table.schema.columns] if table else []
    if str(place) in names:
        return str(place)
    if -len(names) <= place < len(names):
        return names[place] if names[place] and names.count(names[place]) == 1 else str(place % len(names) + 1)
    if table and not names:
        raise InvalidInput(f"the columns of a dataset that was found by its id go by name, so {place} names none")
    if table or place < 0:
        raise InvalidInput(f"there is no column {place} among the {len(names)}, which count from 0")
    return str(place + 1)
