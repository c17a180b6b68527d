line = "the quick brown fox é€"
words = line.split()
print(len(line), line[4], line[-1], line[4:9], len(words), "-".join(words))
built = ""
for letter in line:
    if letter not in "aeiou ":
        built = built + letter
print(built, built == line, built < line, str(12) + "!", "ab" * 3, ord("a"), chr(955))
print(f"{words[1]:>8}|{len(built)}", line.startswith("the"), line.find("fox"))
