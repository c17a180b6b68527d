"""Declarations that run while building, and make the read-only image that all tiles share."""
