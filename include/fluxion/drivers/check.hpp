// Compares derivatives with finite differences, to find code that a dual cannot see through.
#pragma once

#include <cstdio>
#include <ostream>
#include <string>

#include "differences.hpp"
#include "fluxion/numbers/functions.hpp"
#include "jacobian.hpp"

namespace fluxion {

struct Disagreement {
  std::size_t output, input;
  double derivative, difference, uncertainty;
};

struct CheckResult {
  std::vector<Disagreement> disagreements;
  std::size_t unchecked = 0;  ///< Entries with no finite difference, as at the edge of a domain.

  explicit operator bool() const { return disagreements.empty(); }

  [[nodiscard]] std::string table() const {
    if (disagreements.empty()) return {};
    std::string text = "output   input        derivative  finite difference  uncertainty\n";
    for (const Disagreement& d : disagreements) {
      std::array<char, 128> line{};
      std::snprintf(line.data(), line.size(), "%6zu %7zu %17.10g %18.10g %12.2g\n", d.output, d.input, d.derivative,
                    d.difference, d.uncertainty);
      text += line.data();
    }
    return text;
  }
};

namespace FLUXION_DETAIL {

// Makes the call, and says whether the function accepted its point.
template <class Call> bool is_in_domain(const Call& call) {
#ifdef __cpp_exceptions
  try {
    call();
  } catch (const std::domain_error&) {
    return false;
  }
#else
  call();
#endif
  return true;
}

template <class F, class P> CheckResult compare_with_differences(F& f, const P& x) {
  using std::abs, std::sqrt;
  const auto linear = jacobian(f, x);
  using S = Element<decltype(linear.value)>;
  static_assert(Plain<S>, "fluxion: check derivatives at a point of plain numbers");
  const S epsilon = std::numeric_limits<S>::epsilon();
  const auto slopes = strided(linear.jacobian);

  // A residual is small, but has the rounding errors of the large terms that cancel in it.
  std::vector<S> noise(length(linear.value));
  std::vector<S> steepest(noise.size());
  for (std::size_t i = 0; i < noise.size(); ++i) {
    noise[i] = epsilon * abs(at(linear.value, i));
    for (std::size_t j = 0; j < length(x); ++j) {
      if (!all_finite(slopes(i, j))) continue;
      noise[i] += epsilon * abs(slopes(i, j) * at(x, j));
      if (abs(slopes(i, j)) > steepest[i]) steepest[i] = abs(slopes(i, j));
    }
  }

  // Likewise, an entry has the rounding errors of the large entries beside it, unless its input is on another scale.
  const auto rounding = [&](std::size_t i, const S& coordinate) {
    const S of_row = epsilon * steepest[i];
    return S(16 * (of_row * abs(coordinate) > noise[i] ? S(noise[i] / abs(coordinate)) : of_row));
  };

  CheckResult result;
  using X = typename NumberFor<F, S, 1>::type;
  const Watch<X> watch;  // It keeps the notes of these calls from other drivers.
  Inputs<X, P> storage;
  auto& inputs = storage.fill(length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); });
  for (std::size_t j = 0; j < length(x); ++j) {
    const auto at_coordinate = [&](const S& coordinate) {
      at(inputs, j) = coordinate;
      std::vector<S> values;
      const auto collect = [&](const auto& outputs) {
        for (const auto& y : outputs) values.push_back(static_cast<S>(y));
      };
      if (!is_in_domain([&] { with_outputs<P>(f, inputs, collect); }))
        values.assign(noise.size(), std::numeric_limits<S>::quiet_NaN());
      at(inputs, j) = at(x, j);
      return values;
    };
    const auto column = differences(at_coordinate, static_cast<S>(at(x, j)), noise);
    for (std::size_t i = 0; i < noise.size(); ++i) {
      const S& best = column[i].value;
      if (!all_finite(best)) {
        ++result.unchecked;
      } else if (!(abs(slopes(i, j) - best) <=
                   10 * column[i].uncertainty + sqrt(epsilon) * abs(best) + rounding(i, static_cast<S>(at(x, j))))) {
        result.disagreements.push_back({i, j, static_cast<double>(slopes(i, j)), static_cast<double>(best),
                                        static_cast<double>(column[i].uncertainty)});
      }
    }
  }
  return result;
}

}  // namespace FLUXION_DETAIL

/// Writes to `out` a table of the entries of f's Jacobian that finite differences contradict.
template <class F, Point P> CheckResult check_jacobian(F&& f, const P& x, std::ostream& out) {
  CheckResult result = detail::compare_with_differences(f, x);
  out << result.table();
  return result;
}

/// The same, to standard error.
template <class F, Point P> CheckResult check_jacobian(F&& f, const P& x) {
  CheckResult result = detail::compare_with_differences(f, x);
  std::fputs(result.table().c_str(), stderr);
  return result;
}

template <class F, Point P> CheckResult check_gradient(F&& f, const P& x, std::ostream& out) {
  return check_jacobian(f, x, out);
}
template <class F, Point P> CheckResult check_gradient(F&& f, const P& x) { return check_jacobian(f, x); }

}  // namespace fluxion
