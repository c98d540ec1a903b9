"""Messages about the engine's processes and their set-up, and about what the dock hands to them."""

MESSAGES = {
    "no_engine": "MapTriage's engine is not set up yet. Choose Raster > MapTriage > Set Up Engine, or run the "
    "algorithm maptriage:setup.",
    "engine_start": "The engine's Python, {path}, could not be started ({cause}). Set the engine up again, or correct "
    "the setting or MAPTRIAGE_PYTHON.",
    "engine_too_old": "The engine's Python, {path}, is version {version}. Name a Python 3.11 or newer.",
    "engine_incomplete": "The engine's Python, {path}, lacks the package {package}. Repair the engine, or install "
    "MapTriage into that Python with pip.",
    "engine_broken": "The engine's Python, {path}, cannot load a package ({cause}). Repair the engine, or install the "
    "package again.",
    "engine_died": "The engine's Python, {path}, stopped with status {status} before it had a result. If memory ran "
    "out, lower --batch-size or --window. Its last output was: {output}",
    "server_died": "The engine stopped with status {status}. Nothing is lost, and it starts again when it is next "
    "needed. Its last output was: {output}",
    "server_failed": "The engine could not answer the request {request} ({cause}). Nothing is lost. If memory ran out, "
    "zoom in. Otherwise report it with the diagnostics.",
    "in_the_way": "{path} is not MapTriage's, and a result would go there. Move it, or name that output yourself.",
    "layer_crs": "The CRS of the layer {name} is set in QGIS only, so the results will not have it. Write it into the "
    "file first, with Raster > Projections > Assign Projection.",
    "layer_not_a_file": "The layer {name} is not a raster file. Export it as a GeoTIFF first.",
    "layer_needs_extent": "The layer {name} has no natural bounds. Choose the part to map with --extent or --mask.",
    "layer_needs_resolution": "The layer {name} has no pixel size of its own. Set --resolution, in metres.",
    "layer_export": "The layer {name} could not be read ({cause}). Check that QGIS shows it there at this resolution.",
    "layer_gaps": "The layer {name} gave no picture for {share} of the area, which stays unmapped. If it should have, "
    "check the connection and --resolution.",
    "layer_needs_folder": "The layer {name} is no file, so the review cannot go beside it. Choose a folder to save in.",
    "move_clash": "{path} exists already. Choose an empty folder.",
    "self_test": "The self-test of the engine's Python, {path}, gave a wrong result. Repair the engine, and if that "
    "does not help, report it with the diagnostics.",
    "setup_busy": "Another QGIS is changing the engine in {path}. Wait until it has finished.",
    "setup_platform": "The engine's packages are not published for {system} on {machine}. Use an existing Python that "
    "has them.",
    "setup_no_cuda": "torch has no CUDA build for macOS. Choose the CPU.",
    "setup_no_room": "The engine needs about {size} GB in {path}, and {free} GB are free. Make room, or use an "
    "existing Python.",
    "setup_no_pip": "No Python here has pip, which fetches the installer. Install your system's package of pip, such "
    "as python3-pip, and try again.",
    "setup_socks": "pip cannot use QGIS's SOCKS proxy. Set an HTTP proxy, or install from a folder of wheels.",
    "setup_no_uv": "{path} has no wheel of uv. Fill the folder with: python -m pip download -r {requirements}",
    "setup_needs_python": "Choose the Python, version 3.11 or newer, that the engine is to use.",
    "setup_failed": "The set-up failed at the step “{step}”. Check the connection, QGIS's proxy settings or the "
    "folder of wheels, and try again. Its last output was: {output}",
    "setup_fallback": "PyTorch's own index did not give that build, so torch comes from the default index, in about "
    "{size} GB.",
    "setup_overridden": "The engine is ready, but {path} is used in its place. Clear MAPTRIAGE_PYTHON, or the setting "
    "under Processing > Providers > MapTriage.",
    # The classes and samples of the Teach page.
    "not_dock_samples": "{path} is not a file of samples from the Teach page, or is damaged ({cause}). It is left as "
    "it is. Choose another file or folder.",
    "samples_changed_elsewhere": "{path} was changed by another program or another QGIS. That version is kept as "
    "{copy}, and yours is saved in its place.",
    "class_name_empty": "A class needs a name.",
    "class_name_taken": "There is a class called {name} already. Choose another name.",
    "class_code_taken": "The class {name} has the code {value} already. Choose another code.",
    "legend_full": "A legend holds at most {limit} classes. Remove some first.",
    "teach_unplaced_photos": "{path} has no georeferencing, so a click cannot say which of the photos it is on. Teach "
    "on one such photo at a time.",
    "teach_two_classes": "A map needs samples of at least two classes, or of one class if you build on a model. "
    "Click on more classes in the photo.",
}
