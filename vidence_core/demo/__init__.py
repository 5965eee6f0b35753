"""A generated talk, for trying Vidence with no video at hand, and for the tests."""
