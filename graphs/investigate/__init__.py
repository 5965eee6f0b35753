"""The built-in editor: an MCP client of the workbench, which investigates, edits and submits one candidate."""
