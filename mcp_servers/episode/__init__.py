"""The episode server: a harness's only way to the world, bound to one video and one question."""
