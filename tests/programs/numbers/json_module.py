"""JSON's options and errors."""

import json


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


value = {"b": [1, 2.5, None, True, (), {}], "a": {"é\n😀": '"\\\x7f\0'}, "c": [[float("-inf")]]}
for options in {}, {"indent": 2, "sort_keys": True}, {"indent": 0}, {"ensure_ascii": False}:
    print(json.dumps(value, **options))
    print(json.loads(json.dumps(value, **options)))
print(json.dumps({1: 1, 2.5: 2, None: 3, False: 4, (): 5}, skipkeys=True, separators=(",", ":")))
print(json.dumps([1j], default=lambda z: [z.real, z.imag]))
loop = []
loop.append(loop)
show(json.dumps, loop)
show(json.dumps, {(): 1})
show(json.dumps, b"")
show(json.dumps, float("nan"), allow_nan=False)


class Sets(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


show(json.dumps, [{2, 1}], cls=Sets)
for text in (
    "",
    " [1,]",
    '{"a" 1}',
    '{"a":1,}',
    "[1 2]",
    "01",
    "-",
    "1.e3",
    '"a',
    '"\\',
    '"\\q"',
    '"\\u12"',
):
    show(json.loads, text)
for text in (
    '\n"\t"',
    "\ufeff1",
    "-0",
    "-1E+2",
    "NaN",
    '"\\ud83d\\ude00\\ud83d\\/"',
    b"\xef\xbb\xbf[]",
    1,
):
    show(json.loads, text)
print(json.loads('{"a": 1.0, "a": {"b": 2}}', object_pairs_hook=tuple, parse_float=str))
print(json.loads('{"a": {}}', object_hook=len), json.JSONDecoder().raw_decode("[1] rest"))
try:
    json.loads("[" * 5000)
except RecursionError:
    print("too deep")
