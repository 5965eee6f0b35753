"""Self-contained HTML pages. They hold no script, load nothing, and escape all text."""
