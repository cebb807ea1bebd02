// Derivatives of a root that any solver found in plain numbers, by the implicit function theorem.
#pragma once

#include "elimination.hpp"
#include "fluxion/numbers/functions.hpp"
#include "jacobian.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// A number or a container of them, with f applied to each.
template <class X, class C, class F> auto each_as(const C& source, const F& f) {
  if constexpr (Real<C>) {
    return static_cast<X>(f(source));
  } else {
    Holder<X, C> result;
    resize(result, length(source));
    for (std::size_t i = 0; i < length(source); ++i) at(result, i) = static_cast<X>(f(at(source, i)));
    return result;
  }
}

// The matrix dg/dx - shift I at the primals.
template <class S, class G, class Root, class Parameters>
Matrix<S> residual_slopes(G& g, const Root& root, const Parameters& p, int shift) {
  const auto in_x = [&](const auto& x) {
    return g(x,
             each_as<NumberOf<std::remove_cvref_t<decltype(x)>>>(p, [](const auto& q) { return fluxion::primal(q); }));
  };
  const auto linear = jacobian(in_x, each_as<S>(root, [](const auto& x) { return fluxion::primal(x); }));
  const auto n = static_cast<std::size_t>(linear.jacobian.cols());
  if (length(linear.value) != n)
    fail<std::invalid_argument>("there are ", length(linear.value), " equations for ", n, " unknowns");
  Matrix<S> slopes;
  slopes.resize(n, n);
  const auto entries = strided(linear.jacobian);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < n; ++j) slopes(i, j) = entries(i, j) - S(i == j ? shift : 0);
  }
  return slopes;
}

// Zero, with derivatives that are zero up to an order and NaN beyond it.
struct KnownToOrder {
  static constexpr const char* name = "implicit";
  int order;

  template <class T> T value(const T& /*x*/) const { return order < 0 ? std::numeric_limits<T>::quiet_NaN() : T(0); }
  template <class T> T slope(const T& x, const T& /*v*/) const { return chain(KnownToOrder{order - 1}, x); }
};

// Newton steps that move only the derivatives, all with the one plain matrix. Each makes one more order right.
template <class G, class Root, class Parameters> auto implicit(G& g, const Root& root, const Parameters& p, int shift) {
  using X = Common<NumberOf<Parameters>, Scalar<NumberOf<Root>>>;
  auto x = each_as<X>(root, [](const auto& entry) { return fluxion::primal(entry); });
  if constexpr (Number<X>) {
    const Elimination<Scalar<X>> slopes(residual_slopes<Scalar<X>>(g, root, p, shift));
    const auto parameters = each_as<X>(p, [](const auto& q) { return q; });
    for (int step = 0; step < Parts<X>::order; ++step) {
      const auto output = g(std::as_const(x), parameters);
      std::vector<X> change;
      for (const auto& residual : Kind<std::remove_const_t<decltype(output)>>::evaluated(output)) {
        change.push_back(variation(X(residual - shift * entries(x)[change.size()])));
      }
      slopes.solve(change);
      for (std::size_t i = 0; i < change.size(); ++i) entries(x)[i] -= change[i];
    }
    // A graph can be differentiated more often than there were steps.
    if constexpr (!has_planes<X>) {
      for (X& entry : std::span(entries(x), values_of(x).size())) entry += chain(KnownToOrder{Parts<X>::order}, entry);
    }
  }
  return x;
}

}  // namespace FLUXION_DETAIL

template <class C>
concept NumberOrPoint = Real<C> || Point<C>;

namespace drivers {

/// The `root` of g(x, p) = 0, with the derivatives that it has from p. Each of x and p is a number or a container.
template <class G, NumberOrPoint Root, NumberOrPoint Parameters>
[[nodiscard]] auto implicit(G&& g, const Root& root, const Parameters& p) {
  return detail::implicit(g, root, p, 0);
}

/// The same for a solution of x = g(x, p).
template <class G, NumberOrPoint Root, NumberOrPoint Parameters>
[[nodiscard]] auto implicit_fixed_point(G&& g, const Root& point, const Parameters& p) {
  return detail::implicit(g, point, p, 1);
}

}  // namespace drivers
}  // namespace fluxion
