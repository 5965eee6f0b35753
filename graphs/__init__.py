"""The frozen graphs, which evolution never edits."""
