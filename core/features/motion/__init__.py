"""Features of skeletons and sensors, over windows in time."""
