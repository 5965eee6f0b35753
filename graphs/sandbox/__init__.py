"""Running an untrusted harness in a process that has nothing but its connection to the episode server."""
