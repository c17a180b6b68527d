"""The longest word in a list. `--data` gives each tile some of the file's lines.

ipupyc run samples/parallel/longest_word.py --data samples/parallel/words.txt
"""

import tile


def longer(first, second):
    """Reductions combine in tile order, so of equally long words the earliest wins."""
    return second if len(second) > len(first) else first


words = __tiledata.split()  # noqa: F821
longest = tile.reduce(max(words, key=len, default=""), longer)
count = tile.reduce(len(words))
if tile.id == 0:
    print(f"the longest of {count:,} words is {longest!r}, with {len(longest)} letters")
