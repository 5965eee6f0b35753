"""Video, models, the index and the inspector: everything that knows nothing of agents."""
