"""Messages about the computers that the engine is installed on, and about offline bundles."""

MESSAGES = {
    "setup_old_system": "The engine needs {oldest} or newer, and this computer has {system}. Nothing was downloaded. "
    "Update the system, or map and export on another computer. Reviewing a queue works here without the engine.",
    "vc_runtime_missing": "The engine needs Microsoft's Visual C++ Redistributable for x64, version {version} or "
    "newer. These of its files are missing or too old: {files}. Ask an administrator to install it from "
    "https://aka.ms/vc14/vc_redist.x64.exe. Or set the engine up from an offline bundle, or with conda-forge as the "
    "conda channel: both bring their own copy, and need no administrator.",
    "gpu_too_old": "No build of torch can use the {gpu}, because they all need compute capability {oldest} or more. "
    "A newer driver does not change that. Use the CPU.",
    "gpu_driver_too_old": "torch needs NVIDIA's driver {oldest} or newer for the {gpu}. Update the driver and set the "
    "engine up again, or use the CPU.",
    "setup_certificate": "The set-up failed at the step “{step}”, because it does not trust the server's certificate. "
    "Have your office's certificate added to the system's store, or name its file in the variable SSL_CERT_FILE. Its "
    "last output was: {output}",
    "setup_mirror": "The package mirror must be an address that starts with https://, http:// or file://, as for pip's "
    "--index-url.",
    "setup_python_broken": "The Python {path} does not start, or lacks a part of its standard library ({cause}). "
    "Choose another, or leave the choice to the set-up.",
    "setup_python_version": "The Python {path} is version {version}. The engine needs the usual 64-bit Python, from "
    "{oldest} to {newest}. Choose another, or leave the choice to the set-up.",
    "setup_python_intel": "QGIS starts the Python {path} as an Intel program, and the engine needs one that is for "
    "Apple silicon alone. Choose another, or leave the choice to the set-up.",
    "setup_no_python": "Neither QGIS nor this computer has a Python that suits the engine, and none could be "
    "downloaded. Name your office's mirror of conda-forge as the conda channel, or install from an offline bundle. The "
    "last output was: {output}",
    "setup_no_python_offline": "Neither QGIS nor this computer has a Python that suits the wheels ({versions}), and a "
    "folder of wheels holds none. Install from an offline bundle, which does.",
    "setup_two_sources": "Give either an offline bundle or a folder of wheels, not both.",
    "bundle_damaged": "{path} is not an offline bundle of MapTriage, or is damaged ({cause}). The engine is as it was. "
    "Copy the file again, or make a new one with maptriage bundle.",
    "bundle_exists": "{path} exists. Choose another name, or replace it with --overwrite.",
    "bundle_newer": "{path} was made by a later version of MapTriage. Update the plugin first.",
    "bundle_system": "{path} is a bundle for {system}, and this computer needs one for {here}. Make that with "
    "--system {here}.",
    "bundle_outdated": "{path} has the packages of MapTriage {version}, which are not this version's. It is used if it "
    "passes the self-test, but a new bundle is safer.",
    "bundle_from_windows": "A bundle for {system} cannot be made on Windows, which does not keep that system's links "
    "and permissions. Make it on Linux or macOS.",
    "bundle_hub_model": "{name} is not the id of a model on the Hugging Face hub, such as timm/resnet50.a1_in1k.",
}
