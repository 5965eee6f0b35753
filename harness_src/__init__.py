"""The harness: how the planner searches. It reaches the world only through the episode server."""
