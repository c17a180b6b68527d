"""Dictionaries with string keys: count the words of a text and merge the counts."""

ROUNDS = 2500
VOCABULARY = 300
SYLLABLES = ["ka", "lo", "mi", "ren", "tu", "sha", "vor", "ne", "pi", "dal"]


def make_word(rank):
    word = SYLLABLES[rank % 10]
    while rank >= 10:
        rank //= 10
        word += SYLLABLES[rank % 10]
    return word


def make_text(line_count, words_per_line):
    vocabulary = [make_word(rank) for rank in range(VOCABULARY)]
    state = 7
    lines = []
    for _ in range(line_count):
        words = []
        for _ in range(words_per_line):
            state = (state * 421 + 17) % 65521
            words.append(vocabulary[state % (1 + state // 7 % VOCABULARY)])
        lines.append(" ".join(words))
    return lines


def count_words(lines):
    counts = {}
    for line in lines:
        for word in line.split():
            counts[word] = counts.get(word, 0) + 1
    return counts


def merge_into(totals, counts):
    for word, count in counts.items():
        if word in totals:
            totals[word] += count
        else:
            totals[word] = count


def main():
    text = make_text(150, 12)
    totals = {}
    for step in range(ROUNDS):
        merge_into(totals, count_words(text[step % 20 :]))
    top_count, top_word = max((count, word) for word, count in totals.items())
    letters = sum(len(word) * count for word, count in totals.items())
    print(len(totals), top_word, top_count, letters)


main()
