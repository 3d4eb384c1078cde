"""What can be said of the detectors without loading one."""

BUILT_IN = "opencv"
PRETRAINED = "facebook/detr-resnet-50"
EVERY = 0.3
"""Seconds between the frames of a video that are searched."""
