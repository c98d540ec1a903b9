"""Writes an evaluation's report: a CSV file for each table, an SVG for each figure, and an HTML page of them all."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..datasets.index import DatasetIndex
from ..datasets.summary import partition_map
from ..files.csv_tables import write_table
from ..html.templates import templates
from .charts import charts
from .eval_set import FEWEST_SHEETS, EvalSet
from .examples import ExamplePredictions, example_figures
from .tables import Entry, tables

PAGE = "report.html"
METRICS = "metrics.json"


def _format_cell(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:z.4f}".replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else str(value)


def write_report(
    folder: Path, metrics: Entry, dataset_index: DatasetIndex, eval_set: EvalSet, predicted: ExamplePredictions
) -> None:
    """Write the tables, the figures and the page into ``folder``. ``metrics`` is the content of ``metrics.json``."""
    made = tables(metrics)
    figures = {**charts(metrics), **example_figures(eval_set, predicted, metrics["settings"]["bands"])}
    if drawn := partition_map(dataset_index.tiles, eval_set.centroids):
        figures["figure01_partitions"] = drawn
    for name, table in made.items():
        write_table(folder / f"{name}.csv", table.header, table.rows)
    for name, content in figures.items():
        (folder / f"{name}.svg").write_bytes(content)
    template = templates(shown=_format_cell).get_template("evaluation.html")
    example_cells = {region: eval_set.tiles[tile].name for region, (tile, _) in eval_set.example_cells.items()}
    page = template.render(**metrics, tables=made, figures=figures, pictured=example_cells, fewest_sheets=FEWEST_SHEETS)
    (folder / PAGE).write_text(page, encoding="utf-8")
