"""The frozen inspector: the only part that may answer."""
