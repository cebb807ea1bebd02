#include <fluxion/complex.hpp>

#include "support/moving.hpp"

using test::same;

namespace {

template <class X> bool same_complex(const std::complex<X>& a, const std::complex<X>& b) {
  return same(a.real(), b.real()) && same(a.imag(), b.imag());
}

// Each function is undone by one that is made of real functions alone.
template <class X> void check_identities(const std::complex<X>& z) {
  using Z = std::complex<X>;
  INFO(z);
  CHECK(same_complex(std::sqrt(z) * std::sqrt(z), z));
  CHECK(same_complex(std::exp(std::log(z)), z));
  CHECK(same_complex(std::pow(10, std::log10(z)), z));
  CHECK(same_complex(std::sin(std::asin(z)), z));
  CHECK(same_complex(std::cos(std::acos(z)), z));
  CHECK(same_complex(std::sinh(std::asinh(z)), z));
  CHECK(same_complex(std::cosh(std::acosh(z)), z));
  CHECK(same_complex(std::tan(z) * std::cos(z), std::sin(z)));
  CHECK(same_complex(std::tanh(z) * std::cosh(z), std::sinh(z)));
  CHECK(same_complex(std::tan(std::atan(z)), z));
  CHECK(same_complex(std::tanh(std::atanh(z)), z));
  CHECK(same_complex(std::proj(z), z));
  CHECK(same_complex(std::polar(std::abs(z), std::arg(z)), z));
  CHECK(same_complex(Z(std::norm(z)), z * std::conj(z)));
  CHECK(same_complex(std::pow(z, 1.5), z * std::sqrt(z)));
  CHECK(same_complex(pow(z, X(2.5)) / pow(z, -2), std::pow(z, Z(4.5))));
}

const auto on_the_axes = []<class X>(test::Mover<X> move) {
  for (const double x : {-1.5, -0.5, 0.0, 0.5, 1.5}) {
    for (const double y : {-1.5, 0.0, 0.5}) {
      if (x != 0 || y != 0) check_identities(std::complex<X>(move(x), move(y)));
    }
  }
};

using D = fluxion::Dual<double>;
using Z = std::complex<D>;

}  // namespace

TEST_CASE("complex functions on and off the axes") {
  test::in_nested_drivers<double>(on_the_axes);
  test::in_a_driver<float>(on_the_axes);
}

TEST_CASE("the sign of zero picks the side of a cut") {
  CHECK(same_complex(sqrt(Z(D(-4, 1), 0.0)), Z(0, D(2, -0.25))));
  CHECK(same_complex(sqrt(Z(D(-4, 1), -0.0)), Z(0, D(-2, 0.25))));
}

TEST_CASE("complex powers of zero") {
  const Z zero(D(0, 1), 0);
  CHECK(same_complex(std::pow(zero, 1.0), zero));
  CHECK(same_complex(std::pow(zero, 2.5), Z()));
  CHECK(!std::isfinite(std::pow(zero, 0.5).real().tangent()));
  CHECK(same_complex(std::sqrt(Z()), Z()));
}

TEST_CASE("complex duals mix with plain numbers") {
  const std::complex<double> i(0, 1);
  const D x(2, 1);
  Z z = x * i + 1;
  z *= i;
  CHECK(same_complex(z, Z(-x, 1)));
  CHECK(same_complex(2 * z / i - 1.0, Z(1, 2 * x)));
  CHECK(Z(0, 1) == i);
}
