"""Displays of dicts and sets, and loops over them."""

from __future__ import annotations

from ..guessing.atoms import Guess, kinds
from ..ssa import Node
from .builder import Unsupported
from .containers import Operand
from .conversions import describe
from .held import Boxed, Group, Held
from .iteration import Iteration

_PARTS = {"dict": "keys", "mapping": "keys", "set": "members"}


def part_walked(iterator: Guess) -> str | None:
    """Whether a loop takes a dict's keys, values or items, or a set's members."""
    if kinds(iterator) != {"iterator"}:
        return None
    sources = [atom.detail for atom in iterator if atom.kind == "iterator"]
    parts = {each.extra if each.kind == "view" else _PARTS.get(each.kind) for each in sources}
    return parts.pop() if len(parts) == 1 else None


class Tables(Iteration):
    def hashed(self, key: Operand) -> Node:
        if not self.is_plain(key.guess):
            raise Unsupported(f"hashes {describe(key.guess)}")
        return self.value(key)

    def on_build_dict(self, *items: Operand) -> Held:
        pairs = [*zip(map(self.hashed, items[::2]), map(self.value, items[1::2]), strict=True)]
        made = self.closed("blank_dict", len(pairs))
        for key, value in pairs:
            self.primitive("fill_dict", made, key, value)
        return Boxed(made)

    def on_build_set(self, *items: Operand) -> Held:
        keys, made = [*map(self.hashed, items)], self.closed("blank_set")
        for key in keys:
            self.primitive("fill_set", made, key)
        return Boxed(made)

    def on_set_add(self, members: Operand, item: Operand) -> None:
        self.closed("add_to_set", self.primitive("as_set", self.value(members)), self.hashed(item))

    def on_get_iterator(self, source: Operand) -> Held:
        if source.kind in ("dict", "set", "view") and self.is_for_loop(self.instruction):
            return Boxed(self.closed("iterator_over", self.checked(source)))
        return super().on_get_iterator(source)

    def step_table(self, iterator: Operand, part: str) -> Node:
        """Give a set's next member or a dict's next entry, or zero if there is none."""
        walker = self.primitive(f"as_iterator_of_{part}", self.value(iterator))
        return self.effect("next_member" if part == "members" else "next_entry", walker)

    def item_from(self, found: Node, part: str) -> Held:
        if part == "members":
            return Boxed(found)
        fields = {"keys": ["key"], "values": ["value"], "items": ["key", "value"]}[part]
        items = tuple(Boxed(self.primitive(f"entry_{field}", found)) for field in fields)
        return Group(items) if part == "items" else items[0]
