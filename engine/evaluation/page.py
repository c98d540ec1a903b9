"""The files of an evaluation: a CSV for each table, an SVG for each figure, and one page that holds them all."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ..datasets.index import DatasetIndex
from ..datasets.summary import partition_map
from ..files.csv_tables import write_table
from ..html.templates import templates
from .charts import charts
from .eval_set import FEWEST_SHEETS, EvalSet
from .examples import Pictures, example_figures
from .tables import Entry, tables

PAGE = "report.html"
METRICS = "metrics.json"


def _shown(value: Any) -> str:
    if value is None:
        return "–"
    if isinstance(value, float):
        return f"{value:z.4f}".replace("-", "−")
    return f"{value:,}" if isinstance(value, int) else str(value)


def write_report(folder: Path, metrics: Entry, inventory: DatasetIndex, cohort: EvalSet, predicted: Pictures) -> None:
    made = tables(metrics)
    figures = {**charts(metrics), **example_figures(cohort, predicted, metrics["settings"]["bands"])}
    if drawn := partition_map(inventory.tiles, cohort.places):
        figures["figure01_partitions"] = drawn
    for name, table in made.items():
        write_table(folder / f"{name}.csv", table.header, table.rows)
    for name, content in figures.items():
        (folder / f"{name}.svg").write_bytes(content)
    template = templates(shown=_shown).get_template("evaluation.html")
    pictured = {region: cohort.tiles[tile].name for region, (tile, _) in cohort.pictured.items()}
    page = template.render(**metrics, tables=made, figures=figures, pictured=pictured, fewest_sheets=FEWEST_SHEETS)
    (folder / PAGE).write_text(page, encoding="utf-8")
