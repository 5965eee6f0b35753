"""Question sets, and measuring agents on them."""
