"""A result as a notebook shows it. All of its text may be the user's, and is escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

_MAX_ROWS = 20


def summary_html(summary: Mapping[str, Any]) -> str:
    """Return the verdict, a row for each of the first clusters, and the summary's reasons and warnings."""
    sizes = {number: size for number, size in enumerate(summary["sizes"], 1) if size}
    headline = f"{len(sizes)} {'cluster' if len(sizes) == 1 else 'clusters'} of {sum(sizes.values()):,} items"
    if structure := summary.get("structure"):
        headline += f" (structure: {structure})"
    rows = [
        _row("td", [number - 1, f"{size:,}", _traits(summary, number)])
        for number, size in list(sizes.items())[:_MAX_ROWS]
    ]
    if len(sizes) > _MAX_ROWS:
        rows.append(_row("td", ["…", "", f"and {len(sizes) - _MAX_ROWS:,} more"]))
    notes = [*summary.get("reasons", ()), *(f"warning: {warning}" for warning in warnings_of(summary))]
    return (
        f"<p><b>{escape(headline)}</b></p>"
        f"<table>{_row('th', ['label', 'items', 'stands out by'])}{''.join(rows)}</table>"
        f"<ul>{''.join(f'<li>{escape(note)}</li>' for note in notes)}</ul>"
    )


def report_html(page: bytes) -> str:
    """Return the report in a frame, which keeps its styles from the notebook's."""
    return (
        "<p>The report counts clusters from 1, so its cluster 1 has the label 0.</p>"
        f'<iframe sandbox="allow-scripts" style="width:100%;height:40em;border:0" srcdoc="{escape(page.decode())}"></iframe>'
    )


def warnings_of(summary: Mapping[str, Any]) -> list[str]:
    return [*summary.get("preparation", {}).get("warnings", ()), *summary.get("warnings", ())]


def _traits(summary: Mapping[str, Any], cluster: int) -> str:
    """Name a cluster's telling words or, without any, the features that set it apart."""
    words = [word for each in summary.get("descriptions", ()) if each["cluster"] == cluster for word in each["words"]]
    traits = (trait for trait in summary.get("traits", ()) if trait["cluster"] == cluster)
    return ", ".join(
        words or (f"{'high' if float(trait['score']) > 0 else 'low'} {trait['feature']}" for trait in traits)
    )


def _row(tag: str, cells: Iterable[object]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"
