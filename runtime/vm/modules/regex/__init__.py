"""The native half of `re`. The library's `regex_compiler` turns a pattern into instructions."""
