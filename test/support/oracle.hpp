// Checks a table of functions against finite differences of their values in 400 digits. No slope formula enters.
#pragma once

#include <algorithm>
#include <boost/multiprecision/mpfr.hpp>
#include <fluxion/multiprecision.hpp>
#include <optional>
#include <sstream>

#include "check.hpp"
#include "table.hpp"

namespace test {

using Exact =
    boost::multiprecision::number<boost::multiprecision::mpfr_float_backend<400>, boost::multiprecision::et_off>;

template <class T> Exact exact(const T& x) {
  if constexpr (std::is_arithmetic_v<T>) {
    return Exact(x);
  } else {
    return Exact(x.str(150, std::ios::scientific));
  }
}

// One function near one point.
class Oracle {
 public:
  Oracle(const Overload<Exact>& function, const Arguments<double>& point) : function_(&function), point_(point) {}

  // f(x + a s + b t + c s t), with s and t in steps.
  [[nodiscard]] Exact along(const Arguments<double>& a, const Arguments<double>& b, const Arguments<double>& c, int s,
                            int t) const {
    Arguments<Exact> x;
    for (std::size_t i = 0; i < 3; ++i)
      x[i] = point_[i] + step() * (a[i] * s + step() * c[i] * s * t) + step() * b[i] * t;
    return function_->call(x);
  }

  [[nodiscard]] Exact value() const { return along({}, {}, {}, 0, 0); }
  [[nodiscard]] Exact first(const Arguments<double>& a) const {
    return (along(a, {}, {}, 1, 0) - along(a, {}, {}, -1, 0)) / (2 * step());
  }
  [[nodiscard]] Exact second(const Arguments<double>& a, const Arguments<double>& b, const Arguments<double>& c) const {
    const auto f = [&](int s, int t) { return along(a, b, c, s, t); };
    return (f(1, 1) - f(1, -1) - f(-1, 1) + f(-1, -1)) / (4 * step() * step());
  }
  [[nodiscard]] Exact partial(std::size_t i) const {
    Arguments<double> unit{};
    unit[i] = 1;
    return first(unit);
  }

  [[nodiscard]] const Arguments<double>& point() const { return point_; }
  [[nodiscard]] std::string text() const {
    std::ostringstream out;
    out.precision(17);
    out << function_->name << " at";
    for (std::size_t i = 0; i < function_->arity; ++i) out << ' ' << point_[i];
    return out.str();
  }

  [[nodiscard]] bool usable(double largest) const {
    const Exact size = abs(value());
    return size < largest && (size > 1 / largest || size == 0) && !on_a_jump();
  }

 private:
  // Every large float is a whole number, where floor has no difference quotient.
  [[nodiscard]] bool on_a_jump() const {
    const Exact above = along({1}, {}, {}, 1, 0) - value();
    const Exact below = value() - along({1}, {}, {}, -1, 0);
    return abs(above - below) > abs(above + below) / 2;
  }

  static const Exact& step() {
    static const Exact h = ldexp(Exact(1), -300);
    return h;
  }

  const Overload<Exact>* function_;
  Arguments<double> point_;
};

struct Survey {
  int points;
  double tolerance;       // Relative.
  double decades = 0.7;   // Arguments lie between 10^-decades and 10^decades.
  double largest = 1e30;  // Of a value, and of its reciprocal.
};

// Calls check(overload, oracle, random) at seeded points in each function's domain.
template <class X, Overloads Which, class Check> void survey(const Survey& plan, const Check& check) {
  const auto references = Elementary::overloads<Exact>();
  Random random(20270102);
  for (const auto& overload : Elementary::overloads<X, Which>()) {
    const auto& reference = *std::ranges::find_if(
        references, [&](const auto& other) { return other.name == overload.name && other.arity == overload.arity; });
    int found = 0;
    for (int attempt = 0; attempt < 400 * plan.points && found < plan.points; ++attempt) {
      Arguments<double> point{};
      for (std::size_t i = 0; i < overload.arity; ++i) {
        const double size = std::pow(10.0, random.between(-plan.decades, plan.decades));
        point[i] = random.sign() * static_cast<float>(size);  // Exact in every type.
      }
      const Oracle oracle(reference, point);
      if (!oracle.usable(plan.largest)) continue;
      ++found;
      INFO(oracle.text(), ", duals in mask ", overload.mask);
      check(overload, oracle, random);
    }
    CHECK_MESSAGE(found == plan.points, overload.name);
  }
}

inline void check_close(const Exact& got, const Exact& want, const Exact& scale, double tolerance) {
  if (isnan(got) && isnan(want)) return;  // As in the exponent of a negative base.
  const auto error = static_cast<double>(abs(got - want) / (abs(want) + scale + 1e-120));
  CHECK_MESSAGE(error <= tolerance, "got ", static_cast<double>(got), ", want ", static_cast<double>(want));
}

// Each argument moves in a direction of its own, and the last direction must stay zero.
template <class T, Overloads Which = Overloads::widest> void check_first_order(const Survey& plan) {
  using X = fluxion::Dual<T, 4>;
  survey<X, Which>(plan, [&](const Overload<X>& overload, const Oracle& oracle, Random& random) {
    Arguments<X> x;
    for (std::size_t i = 0; i < 3; ++i) {
      x[i] = oracle.point()[i];
      x[i].set_tangent(i, T(static_cast<float>(random.tangent())));
    }
    const X y = overload.call(x);
    for (std::size_t i = 0; i < 4; ++i) {
      if (!overload.varies(i)) {
        CHECK(y.tangent(i) == 0);
      } else {
        check_close(exact(y.tangent(i)), oracle.partial(i) * exact(x[i].tangent(i)), 0, plan.tolerance);
      }
    }
  });
}

template <Overloads Which> void check_second_order(const Survey& plan) {
  using D = fluxion::Dual<double>;
  using X = fluxion::Dual<D>;
  survey<X, Which>(plan, [&](const Overload<X>& overload, const Oracle& oracle, Random& random) {
    Arguments<double> a{};
    Arguments<double> b{};
    Arguments<double> c{};
    Arguments<X> x;
    for (std::size_t i = 0; i < 3; ++i) {
      if (overload.varies(i))
        std::tie(a[i], b[i], c[i]) = std::tuple{random.tangent(), random.tangent(), random.tangent()};
      x[i] = X(D(oracle.point()[i], a[i]), D(b[i], c[i]));
    }
    const X y = overload.call(x);
    Exact scale = 0;  // Terms of a sum may cancel.
    for (std::size_t i = 0; i < 3; ++i) scale += overload.varies(i) ? abs(oracle.partial(i)) : 0;
    check_close(y.primal().tangent(), oracle.first(a), scale, plan.tolerance);
    check_close(y.tangent().primal(), oracle.first(b), scale, plan.tolerance);
    check_close(y.tangent().tangent(), oracle.second(a, b, c), scale, plan.tolerance);
  });
}

}  // namespace test
