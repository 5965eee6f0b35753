"""An evolution run: its plan, its archive, its scores, and the graph that goes through its rounds."""
