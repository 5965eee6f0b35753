"""The editor's abilities, as one MCP server. Of the gate questions it shows only totals."""
