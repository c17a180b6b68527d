# ipupyc: --tile-memory 2M
# ipupyc-test: no-stress
import base64
import binascii
import csv
import io
import random


def attempt(action):
    try:
        return action()
    except (csv.Error, ValueError) as error:
        return type(error).__name__


def written(row, options):
    file = io.StringIO()
    csv.writer(file, **options).writerow(row)
    return file.getvalue()


def some(letters, most):
    return "".join(random.choices(letters, k=random.randrange(most)))


random.seed(1)
DIALECTS = [
    {},
    {"strict": True},
    {"skipinitialspace": True, "quoting": csv.QUOTE_ALL},
    {"escapechar": "\\", "doublequote": False},
    {"quoting": csv.QUOTE_NONNUMERIC},
    {"quoting": csv.QUOTE_NONE, "escapechar": "\\"},
]
for options in DIALECTS * 60:
    lines = some('1a,,"" \n', 14).splitlines(True)
    row = [random.choice([some('a," \n', 4), 1.5, None]) for _ in range(random.randrange(4))]
    print(lines, attempt(lambda: list(csv.reader(lines, **options))))
    print(repr(text := attempt(lambda: written(row, options))))
    print(attempt(lambda: list(csv.reader(io.StringIO(text, newline=""), **options))))
print(list(csv.DictReader(["name;age", 'Ada;"3;6"'], delimiter=";")))

for length in range(100):
    data, digits = random.randbytes(length % 9), some("Qk9/Az=\n", 10)
    print(base64.b64encode(data), binascii.hexlify(data), binascii.crc32(data, length))
    print(attempt(lambda: base64.b64decode(digits)), attempt(lambda: binascii.unhexlify(digits)))
    print(attempt(lambda: binascii.a2b_base64(digits, strict_mode=True)))
