"""The Processing algorithm ``maptriage:split``, which splits a dataset into train, val and test by sheets."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingOutputFile, QgsProcessingParameterFileDestination

from ..engine.options import SplitOptions
from ..ui.i18n import tr
from .base_dataset import DatasetAlgorithm


class SplitAlgorithm(DatasetAlgorithm):
    """The "Split a dataset by sheets" entry of the Processing toolbox."""

    job = "split"
    options = SplitOptions

    def displayName(self) -> str:
        return tr("Split a dataset by sheets")

    def shortHelpString(self) -> str:
        return tr(
            "Assigns whole map sheets to training, validation and test, within each region, and writes a manifest. "
            "No tile is moved or changed.\n"
            "The folder has the subfolders image and label. Sheets and regions come from AI Hub names, a pattern, a "
            "manifest or a grid. Screening finds no cloud or shadow."
        )

    def initAlgorithm(self, config: Any = None) -> None:
        self.add_dataset()
        self.add_legend(optional=True)
        self.add_options(main=("test_share", "val_share", "sheet_grid", "screen"))
        self.addParameter(QgsProcessingParameterFileDestination("OUTPUT", tr("Manifest"), "CSV (*.csv)"))
        for name, label in (("TABLE", tr("Counts")), ("MAP", tr("Partition map")), ("LOG", tr("Dropped tiles"))):
            self.addOutput(QgsProcessingOutputFile(name, label))

    def outputs(self, result: dict[str, Any], context: QgsProcessingContext) -> dict[str, Any]:
        return {"OUTPUT": result["manifest"], **{name.upper(): result[name] for name in ("table", "map", "log")}}
