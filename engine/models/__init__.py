"""Segmentation networks, their model cards, and saving and loading them.

``network`` defines the interface: a trunk, one MC-dropout layer and a head. The MC-dropout passes that use it are in
``inference.mc_dropout``. ``smp_network``, ``segformer``, ``mask2former`` and ``onnx_network`` implement the interface,
and ``architectures`` builds the network that a ``card`` describes. ``sources`` finds a model's files, ``save_load``
reads and writes model folders, and ``importing`` converts the files of other libraries.

Two modules spare the start-up of those libraries. ``layer_graph`` reads a ResNet network's weights without torch, for
``onnx_writer``, and ``resnet_unet`` builds the starter with torch alone.
"""
