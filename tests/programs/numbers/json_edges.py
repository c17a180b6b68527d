"""Documents at the edge of what the quick reader and writer take, with every one cut short too."""

import json

TEXTS = [
    '{"a": [1, -0, 0.5, -1e3, 2E+2, 123456789012345678901], "": {}, "a": [ ], "b" : null}',
    '["\\u00e9\\ud83d\\ude00\\ud83d", "\\/\\b\\f\\n\\r\\t\\"\\\\", "é€😀", "\\ude00\\ud83dx", true,false]',
    "[01]", "[1.]", "[1e]", "[-]", "[1,]", "[,1]", '{"a":1,}', "{1:2}", '["\\x"]', '["\\u12g4"]',
    '["\\u00\x10\x10"]', '"a\tb"', "[NaN, -Infinity]", "nul", "truefalse", "1 2", "1.5.5", "-01",
]  # fmt: skip
for text in TEXTS:
    for end in range(len(text) + 1):
        try:
            print(ascii(json.loads(text[:end])))
        except json.JSONDecodeError as error:
            print(error.msg[:12], error.pos, end=";")


class Odd(dict):
    def items(self):
        return [("odd", 1)]


loop = [1]
loop.append({"loop": loop})
VALUES = [
    {"b": [1, (2.5, None), [], {}], "a": {"\x7f\x1f": 'é"😀\\\n', "z": True}, "c": -(10**20)},
    {2: "two", 1: {"y": 1, "x": 2}, 10: 0},
    [{True: 1, None: 2, 1.5: 3}, float("inf"), Odd(a=1), {1, 2}],
    {"a": 1, 2: 3},
    loop,
]
OPTIONS = [{}, {"indent": 2, "sort_keys": True}, {"indent": 0}, {"separators": ",:", "ensure_ascii": False}]
for value in VALUES:
    for options in OPTIONS:
        try:
            print(json.dumps(value, default=sorted, **options))
        except (TypeError, ValueError) as error:
            print(type(error).__name__)
