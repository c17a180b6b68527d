"""The host's own textwrap and difflib, which lean on `re`, fit a tile of the usual size."""

# ipupyc-test: no-stress
import difflib
import string
import textwrap

words = "A well-known goof-ball, they said -- and then\tnothing.  Was it so? " * 3
print(textwrap.fill(words, 24, initial_indent="* ", fix_sentence_endings=True))
print(textwrap.shorten(words, 40), textwrap.indent(textwrap.dedent("  a\n   b\n\n  c"), "> "))

old, new = ["one\n", "two\n", "three\n"], ["ore\n", "tree\n", "three\n", "emu\n"]
print("".join(difflib.unified_diff(old, new)), "".join(difflib.ndiff(old, new)))
print(difflib.get_close_matches("appel", ["ape", "apple", "peach"]))
print(difflib.SequenceMatcher(None, string.printable, string.ascii_letters).ratio())
print(string.punctuation, string.hexdigits, repr(string.whitespace))
