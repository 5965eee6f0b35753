"""`vidence serve`: a page on this machine, over the Python API."""
