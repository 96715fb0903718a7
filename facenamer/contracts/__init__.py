"""Checks that a part keeps to its protocol, for the tests of those who write their own. See docs/parts.md."""
