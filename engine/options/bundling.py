"""The options of the job that makes an offline bundle."""

from __future__ import annotations

from dataclasses import dataclass

from ..option_specs import Options, option


@dataclass(frozen=True)
class BundleOptions(Options):
    """The options of ``bundle``."""

    system: str = option(
        "this",
        "The system of the computers that the bundle is for. macos is Apple silicon.",
        choices=("this", "windows", "macos", "linux", "linux-arm"),
    )
    build: str = option(
        "cpu",
        "The build of torch. cu126 is for cards below compute capability 7.5, and default is the default index's.",
        choices=("cpu", "cu130", "cu126", "default"),
    )
    without_sam: bool = option(False, "Leave out SAM, which gives better outlines from a click.")
    hub_models: tuple[str, ...] = option(
        (),
        "More models of the Hugging Face hub to include, such as backbones, each as org/name or org/name@revision.",
        str,
    )
    mirror: str = option("", "The address of a package index to use in place of the default one.")
    channel: str = option("", "The conda channel that has the Python, by its name or address. Default: conda-forge.")
    overwrite: bool = option(False, "Replace the bundle if it exists.")
