"""Training a segmentation network: crops, augmentation, losses, the training loop and checkpoints."""
