"""None of this finishes in good time, or fits, if its cost grows faster than the text."""

# ipupyc-test: no-stress
import io
import re

text, almost = "a" * 100_000, "a" * 15_000 + "b" + "a" * 15_000
for _ in range(20):
    found = text.find(almost), text.rfind(almost), text.count(almost), (text + almost).find(almost)
print(found)
del almost
print(re.fullmatch("a*b?", text).span(), re.fullmatch(".*?", text).span(), re.search("b", text))
print(re.fullmatch("(?:a|b)*", text[:10_000]).span(), len(re.sub("a", "bc", text[:40_000])))
del text

stream = io.StringIO()
for number in range(20_000):
    stream.write(f"{number}\n")
stream.seek(0)
print(sum(map(int, stream)))
