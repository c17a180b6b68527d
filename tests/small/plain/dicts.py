counts = {}
for word in ("a", "b", "a", "c", "b", "a"):
    counts[word] = counts.get(word, 0) + 1
for word, count in counts.items():
    print(word, count)
squares = {n: n * n for n in range(20)}
del squares[3]
print(len(squares), squares[7], 3 in squares, list(counts))
