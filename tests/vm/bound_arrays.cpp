#include <poplar/Vertex.hpp>

struct Arrays : poplar::Vertex {
  void compute() {
    const int fixed[3] = {3, 1, 2};
    float reals[4] = {};
    bool flags[3] = {};
    unsigned long long wide[1] = {};

    #pragma IPUpy_start [fixed, reals, flags, wide]
    import sys
    from array import array

    def errors(*actions):
        found = set()
        for action in actions:
            try:
                found.add(f"gave {action()!r}")
            except Exception as error:
                found.add(f"{type(error).__name__}: {error}")
        print(*sorted(found), sep="; ")

    reals[0], reals[1], reals[-1] = 0.1, -1e39, 7
    reals[2:3] = array("f", [2.5])
    flags[0], flags[2], wide[0] = True, 2, 2**64 - 1
    print(reals, flags[::-1], wide[0], sum(fixed), sorted(fixed), 2 in fixed, fixed[1:] * 2)
    errors(
        lambda: fixed.__setitem__(0, 1), lambda: fixed.__setitem__(slice(1), fixed[:1]),
        lambda: fixed.reverse(), lambda: fixed.append(1), lambda: fixed.__imul__(1),
    )
    errors(lambda: memoryview(fixed).__setitem__(0, 1), lambda: fixed.byteswap())
    errors(
        lambda: reals.append(1), lambda: reals.pop(), lambda: reals.__delitem__(0),
        lambda: reals.__delitem__(slice(0, 4, 2)), lambda: reals.extend(reals),
        lambda: reals.__setitem__(slice(2), reals[:1]), lambda: reals.__imul__(0),
        lambda: reals.frombytes(bytes(4)), lambda: reals.insert(0, 1), lambda: reals.remove(7),
    )
    errors(lambda: reals[4], lambda: reals.__setitem__(-5, 0), lambda: wide.__setitem__(0, 2**64))
    sys.kept = errors, reals, iter(reals), memoryview(reals), reals[:]
    #pragma IPUpy_end

    const bool has_arrived = reals[3] == 7 && flags[2] && !flags[1] && wide[0] == ~0ull;

    #pragma IPUpy_start [has_arrived]
    import sys
    from array import array

    errors, old, items, view, copy = sys.kept
    print(has_arrived, copy[2:])
    errors(
        lambda: old[0], lambda: old[:], lambda: old.__setitem__(0, 1.0), lambda: len(old),
        lambda: bool(old), lambda: repr(old), lambda: list(old), lambda: sum(old), lambda: 1 in old,
        lambda: old == copy, lambda: copy == old, lambda: copy + old, lambda: old * 0,
        lambda: old.count(0), lambda: old.tolist(), lambda: old.append(0), lambda: bytes(old),
        lambda: array("f", old), lambda: array("d", old), lambda: copy.extend(old),
        lambda: copy.__setitem__(slice(0), old), lambda: list(reversed(old)), lambda: next(items),
        lambda: memoryview(old), lambda: view[0], lambda: view.tobytes(), lambda: len(view),
    )
    #pragma IPUpy_end
  }
};
