"""Thin MCP servers over the core. Each module runs alone with `python -m`."""
