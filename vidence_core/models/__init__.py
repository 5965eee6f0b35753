"""The models, embedded or behind an endpoint. Each loads on first use."""
