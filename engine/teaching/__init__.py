"""Teaching: fitting a light classifier to a few samples, on the features of a frozen network.

The model that this makes is in ``models.taught``. A *sample* is a point, line or polygon with a class. It labels some
pixels, and each of those with its features is an *example*. The *pool* is a random sample of the photos' cells,
without labels. From photos and samples to a model, the modules are:

- ``photos``: reads the photos with the model's bands and pixel size.
- ``feature_cache``: computes and keeps the features of their cells. ``projection`` fits the features to the photos.
- ``session``: opens the photos with the features of the starter or a base model. ``view`` maps a window of them.
- ``sample_files``: opens the samples, with ``sample_layer``, ``sample_raster`` or ``sample_review``.
- ``labelled_pixels``: turns samples into pixels.
- ``examples``: holds labelled features, and draws balanced subsets of them.
- ``task``: describes the classes, and what a base model knows of them.
- ``fitting``: fits the classifier. ``tuning`` chooses its kernel, and ``hyperparameters`` has the settings.
- ``cross_validation``: scores it on held-out parts of the photos.
- ``interactive``: refits it after each click. ``suggestion`` finds the place where a sample would help most.
- ``taught_model``: builds the model folder's card and weights.
"""
