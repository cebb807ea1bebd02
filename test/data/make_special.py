"""Writes special.txt: the special functions and their derivatives at seeded points, from mpmath.

A line is: name, number of arguments, the arguments, the value, the gradient, and the Hessian row by row.
Derivatives are numerical, and 0 stands for those in an order or a shape.
"""

import random
from collections.abc import Callable
from pathlib import Path

import mpmath as mp

POINTS = 8
PRECISE_POINTS = 1  # These have 102 digits, the rest 22.
Draw = Callable[[], float]
rng = random.Random(20270102)


def between(low: float, high: float) -> Draw:
    """Multiples of 1/1024, which every floating-point type holds exactly."""
    return lambda: (2 * rng.randint(int(low * 512), int(high * 512) - 1) + 1) / 1024


def one_of(*choices: float) -> Draw:
    return lambda: rng.choice(choices)


def spherical(kind: Callable[..., mp.mpf]) -> Callable[..., mp.mpf]:
    return lambda n, x: mp.sqrt(mp.pi / (2 * x)) * kind(n + 0.5, x)


def gamma_density(a: mp.mpf, x: mp.mpf) -> mp.mpf:
    return x ** (a - 1) * mp.exp(-x) / mp.gamma(a)


def beta_density(a: mp.mpf, b: mp.mpf, x: mp.mpf) -> mp.mpf:
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


DEGREE, SHAPE, ORDER = one_of(0, 1, 2, 3, 6), one_of(0.5, 1, 2, 2.5, 7), one_of(0, 1, 2, 0.5, 3.25, -1.5)
POSITIVE, REAL, UNIT, SIGNED_UNIT = between(0, 9), between(-6, 6), between(0, 1), between(-1, 1)

# The names, the function, and how each argument is drawn.
FUNCTIONS: list[tuple[str, Callable[..., mp.mpf], list[Draw]]] = [
    ("airy_ai", mp.airyai, [REAL]),
    ("airy_ai_prime", lambda x: mp.airyai(x, derivative=1), [REAL]),
    ("airy_bi", mp.airybi, [REAL]),
    ("airy_bi_prime", lambda x: mp.airybi(x, derivative=1), [REAL]),
    ("beta", mp.beta, [POSITIVE, lambda: rng.choice((1 / 1024, POSITIVE()))]),
    ("beta", lambda a, b, x: mp.betainc(a, b, 0, x), [SHAPE, SHAPE, UNIT]),
    ("cyl_bessel_i", mp.besseli, [ORDER, POSITIVE]),
    ("cyl_bessel_j", mp.besselj, [ORDER, POSITIVE]),
    ("cyl_bessel_k", mp.besselk, [ORDER, POSITIVE]),
    ("cyl_neumann", mp.bessely, [ORDER, POSITIVE]),
    ("digamma", mp.digamma, [REAL]),
    ("ellint_1 comp_ellint_1", lambda k: mp.ellipk(k * k), [SIGNED_UNIT]),
    ("ellint_2 comp_ellint_2", lambda k: mp.ellipe(k * k), [SIGNED_UNIT]),
    ("erf_inv", mp.erfinv, [SIGNED_UNIT]),
    ("erfc_inv", lambda x: mp.erfinv(1 - x), [between(0, 2)]),
    ("expint", mp.ei, [REAL]),
    ("expint", mp.expint, [DEGREE, POSITIVE]),
    ("gamma_p", lambda a, x: mp.gammainc(a, 0, x, regularized=True), [SHAPE, between(0, 4)]),
    ("gamma_p_derivative", gamma_density, [SHAPE, between(0, 4)]),
    ("gamma_q", lambda a, x: mp.gammainc(a, x, regularized=True), [SHAPE, POSITIVE]),
    ("hermite", mp.hermite, [DEGREE, REAL]),
    ("ibeta", lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True), [SHAPE, SHAPE, UNIT]),
    ("ibeta_derivative", beta_density, [SHAPE, SHAPE, UNIT]),
    ("ibetac", lambda a, b, x: mp.betainc(a, b, x, 1, regularized=True), [SHAPE, SHAPE, UNIT]),
    ("laguerre", lambda n, x: mp.laguerre(n, 0, x), [DEGREE, POSITIVE]),
    ("laguerre assoc_laguerre", mp.laguerre, [DEGREE, DEGREE, POSITIVE]),
    ("lambert_w0", mp.lambertw, [between(-0.3, 3)]),
    ("lambert_wm1", lambda x: mp.lambertw(x, -1).real, [between(-0.3, 0)]),
    ("legendre_p legendre", mp.legendre, [DEGREE, SIGNED_UNIT]),
    ("lgamma", lambda x: mp.log(abs(mp.gamma(x))), [REAL]),
    ("polygamma", lambda n, x: mp.polygamma(int(n), x), [DEGREE, POSITIVE]),
    ("sinc_pi sinc", mp.sinc, [REAL]),
    ("sph_bessel", spherical(mp.besselj), [DEGREE, POSITIVE]),
    ("sph_neumann", spherical(mp.bessely), [DEGREE, POSITIVE]),
    ("tgamma", mp.gamma, [REAL]),
    ("tgamma", mp.gammainc, [SHAPE, POSITIVE]),
    ("tgamma_lower", lambda a, x: mp.gammainc(a, 0, x), [SHAPE, POSITIVE]),
    ("trigamma", lambda x: mp.polygamma(1, x), [REAL]),
]


def derivative(function: Callable[..., mp.mpf], draws: list[Draw], point: list[float], indices: list[int]) -> mp.mpf:
    if any(draws[i] in (DEGREE, SHAPE, ORDER) for i in indices):
        return mp.mpf(0)
    return mp.diff(function, [mp.mpf(x) for x in point], [indices.count(i) for i in range(len(point))])


def main() -> None:
    lines = []
    for names, function, draws in FUNCTIONS:
        axes = range(len(draws))
        orders = [[], *([i] for i in axes), *([i, j] for i in axes for j in axes)]
        for count in range(POINTS):
            digits = 102 if count < PRECISE_POINTS else 22
            mp.mp.dps = digits + 10
            point = [draw() for draw in draws]
            cells = [mp.nstr(mp.re(derivative(function, draws, point, indices)), digits) for indices in orders]
            lines += [" ".join([name, str(len(point)), *map(repr, point), *cells]) for name in names.split()]
    Path(__file__).with_name("special.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
