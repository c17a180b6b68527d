"""Loads a tile array, drives it, and serves its requests."""
