"""The native half of `re`. The library's `_regex_compiler` turns a pattern into instructions."""
