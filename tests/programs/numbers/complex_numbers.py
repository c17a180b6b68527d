"""Complex numbers, and cmath."""

import cmath


def show(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(type(error).__name__, error)


z = 3 - 4j
print(z, 1j, -1j, complex(), complex(-0.0, 0), 1e16 + 1e-5j, z + 1, 1.5 - z, z * z, 2 / z, -z, +z)
print(abs(z), z.conjugate(), z.real, z.imag, z**2, z**-2, z**0.5, 2**z, 0j**0, bool(0j), hash(z))
print(z == 3, 3 + 0j == 3, 2.0**53 + 0j == 2**53 + 1, hash(2 + 0j), complex(z, z), complex(imag=2))
for text in "1", " ( 1+2J ) ", "j", "-j", "1-j", "infj", "1_0j", "1+", "1 + 2j", "(1", "1j2", "":
    show(complex, text)
for arguments in ("1", 2), (1, "2"), (None,), (1, None), (10**400,):
    show(complex, *arguments)
show(lambda: z / 0)
show(lambda: 0j**-1)
show(lambda: 0j**1j)
show(lambda: (1e200 + 1j) ** 2.5)
show(lambda: z < z)
show(lambda: z // 2)
show(pow, z, 2, 3)
show(abs, complex(1.7e308, 1.7e308))
for spec in ".2f", "+", "*^14", ",.1e", "g", "010", "=5", "%":
    show(format, z, spec)

for (
    name
) in "sqrt exp log log10 sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh".split():
    for point in z, complex(-2, -0.0), 0, complex(cmath.inf, 1):
        show(getattr(cmath, name), point)
print(
    cmath.polar(z), cmath.rect(2, 1), cmath.log(z, 2), cmath.isclose(z, z + 1e-12), cmath.isnan(z)
)
show(cmath.sqrt, "4")
