"""The Teach page's texts that depend on its state: what to do next, what the engine does, and which samples are bad."""

from __future__ import annotations

from collections.abc import Sequence

from ....engine.teaching.sample_set import Sample, SampleSet
from ...i18n import tr
from ...setup.server import ServerState
from ...widgets.basic import percent
from ..shortcuts import Shortcuts
from .preview import PreviewClient


def hint_text(current: SampleSet, chosen: int, at_crosshair: bool, keys: Shortcuts) -> str:
    """Return what the user should do next."""
    if not current.classes:
        return tr("Type the name of each of your classes, or take them from a file, a layer's style or a model.")
    if at_crosshair:
        text = tr("Press the key of the class under the crosshair. {next} offers another place, and {escape} none.")
        return text.format(next=keys.text("next"), escape=keys.text("deselect"))
    if current.base is None and sum(map(bool, current.counts())) < 2:
        text = tr("Click or scribble on {name} in the photo. The map appears once two classes have samples.")
    else:
        text = tr("Click or scribble on {name} where the map misses it. A right click deletes a sample.")
    return text.format(name=current.classes[chosen].name)


def status_text(state: ServerState, client: PreviewClient) -> str:
    """Return what the engine is doing, or why the map is not whole."""
    if client.waiting and client.progress:
        step, fraction = client.progress
        return f"{step or tr('Preparing the photo')}… {percent(fraction)}"
    if state in (ServerState.READY, ServerState.BUSY) and client.preview.limited:
        return tr("This far out, only a part of the view is mapped. Zoom in, or click elsewhere.")
    return state.text


def unused_text(samples: Sequence[Sample]) -> str:
    """Return the message about samples on no valid pixel."""
    text = tr("The ringed samples of {names} lie where the photo has no data, so they teach nothing.")
    return text.format(names=_names(samples))


def contradiction_text(samples: Sequence[Sample]) -> str:
    """Return the message about samples that contradict each other."""
    text = tr("The ringed samples of {names} contradict each other where they meet. Right-click the wrong one.")
    return text.format(names=_names(samples))


def _names(samples: Sequence[Sample]) -> str:
    return ", ".join(dict.fromkeys(sample.name for sample in samples))
