"""Converting another library's model files into a model card and a network."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from .... import __version__
from ...errors import MapTriageError
from ...files.paths import AnyPath, unreadable
from ...options import ImportOptions
from ..architectures import build_network, restore
from ..card import DROPOUT, ONNX, ModelCard, describe_validation_error, dropout_notices
from ..network import Network
from ..normalisation import band_names
from ..onnx_network import Graph, OnnxNetwork
from ..sources import CONFIG, ModelSource
from .deepness import read_deepness
from .huggingface import MODEL_TYPES, read_transformers
from .imported_model import ImportedModel
from .legends import CLASS_MAPPINGS, legend_for
from .state_dict import read_state_dict


def convert(
    source: ModelSource, legend: AnyPath | None, options: ImportOptions
) -> tuple[ModelCard, Network, tuple[MapTriageError, ...]]:
    """Return the model card, the network with all of the source's weights, and the warnings for the user.

    Without a ``legend``, the classes are those that the source names, or else those in a ``class_mappings.json`` beside
    it. A source that cannot be read or is not supported raises ``MapTriageError``.
    """
    with _reading(source.path):
        imported = _read(source)
        has_passes = imported.layout["architecture"] != ONNX
        if options.dropout and not has_passes:
            raise MapTriageError("onnx_sealed", path=source.path, option="dropout")
        if legend is None and not imported.names:
            legend = source.file(CLASS_MAPPINGS)
        classes, named = legend_for(imported, legend, source.path, options.encoding)
        card = ModelCard(
            **{**imported.layout, "resolution": options.resolution or imported.layout.get("resolution")},
            legend=classes.to_json(),
            bands=band_names(len(imported.normalisation.mean)),
            normalisation=imported.normalisation,
            dropout=(options.dropout or imported.head_dropout or DROPOUT) if has_passes else 0,
            temperature=None,
            importing={"head_dropout": imported.head_dropout > 0} if has_passes else {},
        )
        notices = (*dropout_notices(card, source.name), *_assumption_warnings(imported, named, source.name))
        record = {
            "software": f"MapTriage {__version__}",
            "source": source.name,
            **({"commit": source.commit} if source.commit else {}),
            "library": imported.library,
            **card.importing,
            "notes": list(map(str, notices)),
        }
        card = card.model_copy(update={"importing": record})
        return card, _network(card, imported, source.path), notices


def _read(source: ModelSource) -> ImportedModel:
    """Read the source with the importer for its format."""
    if source.single:
        return (read_deepness if source.single.suffix.lower() == ".onnx" else read_state_dict)(source.single)
    config = source.json(CONFIG) or {}
    if "_model_class" in config:
        from .smp import read_smp  # It imports its library, which takes seconds.

        return read_smp(source, config)
    if config.get("model_type") not in MODEL_TYPES:
        kind = config.get("model_type") or "no known library's network"
        raise ValueError(f"its {CONFIG} is that of {kind}, not of a SegFormer, a Mask2Former or an smp model")
    return read_transformers(source, config)


def _assumption_warnings(imported: ImportedModel, named: bool, name: str) -> Iterator[MapTriageError]:
    """Yield warnings about what the importer had to assume."""
    if not imported.normalisation_stated:
        mean, std = (", ".join(f"{x:.3g}" for x in values) for values in imported.normalisation.model_dump().values())
        yield MapTriageError("normalisation_assumed", path=name, mean=mean, std=std)
    if not named:
        yield MapTriageError("classes_unnamed", path=name)
    if imported.rescaled:
        yield MapTriageError("scores_rescaled", path=name)
    if imported.unusable_threshold:
        yield MapTriageError("threshold_ignored", path=name, value=imported.unusable_threshold)


def _network(card: ModelCard, imported: ImportedModel, path: Path) -> Network:
    if isinstance(imported.weights, Graph):
        return OnnxNetwork(card, imported.weights)
    try:
        network = build_network(card)
    except MapTriageError as error:
        raise ValueError(f"its network cannot be built: {error.params['cause']}") from error
    try:
        return restore(network, imported.weights)
    except (RuntimeError, ValueError, KeyError) as error:
        cause = " ".join(str(error).split(":\n", 1)[-1].split())[:200].rstrip(". ")
        raise MapTriageError("import_misfit", path=path, architecture=card.architecture, cause=cause) from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Turn errors from a malformed source into a ``MapTriageError``.

    An untrusted file may hold any value where the importers expect a number, a list or a name.
    """
    try:
        yield
    except OSError as error:
        raise unreadable(path, error) from error
    except ValidationError as error:
        raise MapTriageError("import_unsupported", path=path, cause=describe_validation_error(error)) from error
    except KeyError as error:
        raise MapTriageError("import_unsupported", path=path, cause=f"it lacks {error}") from error
    except (ValueError, TypeError, AttributeError, IndexError, ArithmeticError, RuntimeError) as error:
        raise MapTriageError("import_unsupported", path=path, cause=str(error)[:200]) from error
