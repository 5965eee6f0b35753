"""The index of a video, and search over it."""
