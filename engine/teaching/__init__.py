"""Teaching: fitting a light classifier to a few samples, on the features of a frozen network.

The model that this makes is in ``models.taught``. A *sample* is a point, line or polygon with a class. It labels some
pixels, and each of those with its features is an *example*. The *pool* is a random sample of the photos' cells,
without labels. From photos and samples to a model, the modules are:

- ``photos``: reads the photos with the model's bands and pixel size.
- ``feature_cache``: computes and keeps the features of their cells. ``projection`` fits the features to the photos.
- ``labelled_pixels``: turns samples into pixels. ``sample_files`` and ``review_samples`` read the samples.
- ``examples``: holds labelled features, and draws balanced subsets of them.
- ``fitting``: fits the classifier. ``tuning`` chooses its kernel, and ``hyperparameters`` has the settings.
- ``cross_validation``: scores it on held-out parts of the photos.
- ``interactive``: refits it after each click. ``suggestion`` finds the place where a sample would help most.
- ``taught_model``: builds the model folder, and reads one to go on teaching.
"""
