"""The tile array, in the systems subset. docs/tile-array.md says how its parts fit together."""
