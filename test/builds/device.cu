// Every public member of Dual, and every function of it, in a kernel. nvcc only warns of a host function there, and
// then makes an empty kernel, so this is compiled with warnings as errors.
#include <fluxion/fluxion.hpp>

#define ARGUMENTS_1 x
#define ARGUMENTS_2 x, y
#define ARGUMENTS_3 x, y, 2
#define CALL(function, Rule, arity) *out++ = function(ARGUMENTS_##arity);

template <class X> __global__ void functions(X* out) {
  using T = fluxion::Scalar<X>;
  const X x = out[0];
  const X y = out[1];
  FLUXION_STANDARD_FUNCTIONS(CALL)
  FLUXION_EXTRA_FUNCTIONS(CALL)
  out[0] += out[1];
  out[1] -= x;
  out[2] *= y;
  out[3] /= 2;
  *out++ = +x - -y + 1 / x + pow(x, 2) + ++out[4] + out[5]--;
  *out++ = min(x, y) + max(x, 0) + clamp(x, 0, y) + fmin(x, y) + fmax(x, y) + fdim(x, y);
  *out++ = real(x) + imag(x) + conj(x) + norm(x) + sincos(x).cos;
  int whole = 0;
  *out++ = frexp(x, &whole) + ldexp(x, 2) + scalbn(x, 2) + scalbln(x, 2) + modf(x, &out[6]) + remquo(x, y, &whole);
  *out++ =
      static_cast<T>(ilogb(x) + lround(x) + llround(x) + lrint(x) + llrint(x) + fpclassify(x) + static_cast<int>(x));
  *out++ = (x < y) + (x <= y) + (x > 1) + (x >= y) + (x == y) + (x != y) + isnan(x) + isinf(x) + isfinite(x) +
           isnormal(x) + signbit(x) + isless(x, y) + islessequal(x, y) + isgreater(x, y) + isgreaterequal(x, y) +
           islessgreater(x, y) + isunordered(x, y) + is_zero(x) + is_constant(x) + all_finite(x);
  *out++ = fluxion::primal(x);
}

__global__ void members(fluxion::Dual<double, 3>* out) {
  using X = fluxion::Dual<double, 3>;
  X x(out->primal(), {1, 0, 0});
  x.set_tangent(1, X::variable(2, 1).tangent(1));
  const auto all = fluxion::variables(1.0, 2.0, 3.0);
  *out++ = X(X().primal(), x.tangents()) + X(fluxion::Dual<float, 3>(x)) + *reinterpret_cast<const X*>(&all);
  *out++ = fluxion::Dual<double>(1, 2).tangent() + fluxion::Dual<double>::variable(1).tangent();
}

template __global__ void functions(fluxion::Dual<double, 3>*);
template __global__ void functions(fluxion::Dual<float>*);
template __global__ void functions(fluxion::Dual<fluxion::Dual<double>>*);

static_assert(fluxion::Dual<double, 2>(1, {2, 3}).tangents()[1] == 3);
