// `derivatives<K>`: every order up to K, along one direction.
#pragma once

#include "derivative.hpp"
#include "fluxion/numbers/taylor_algebra.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class T, std::size_t K, class Tag> using Taylors = Taylor<T, K, Tag>;

}  // namespace FLUXION_DETAIL

namespace drivers {

/// The value of t -> f(x + t v) at 0, then its derivatives up to order K. For several outputs, a vector of those.
template <std::size_t K, class F, Point P, Point V> [[nodiscard]] auto derivatives(F&& f, const P& x, const V& v) {
  using namespace detail;
  using Driver = Forward<F, Common<Element<P>, Element<V>>, P, K, false, Taylors, K>;
  using X = typename Driver::X;
  static_assert(X::order == K, "fluxion: the function's Taylor type has another order than K");
  using Orders = std::array<typename X::Primal, K + 1>;
  check_direction_size(length(x), length(v));

  const Claim<X> claim;
  if constexpr (Concrete<F>) {
    refuse_captured_tangents<X, Memory::fresh>(f, x);
    Watch<X>::forget_foreign();
  }
  const auto collect = [](const auto& outputs) {
    if constexpr (Real<typename Driver::Output>) {
      return as_output<X>(outputs[0]).derivatives();
    } else {
      typename VectorOf<Orders, Kind<typename Driver::Output>::extent>::type all;
      resize(all, length(outputs));
      for (std::size_t i = 0; i < all.size(); ++i) all[i] = as_output<X>(at(outputs, i)).derivatives();
      return all;
    }
  };
  const auto expand = [&](const auto& point) FLUXION_CONDUIT_LAMBDA {
    const auto seeded = [&](std::size_t i) {
      return X::variable(as_input<X>(at(point, i)).primal(), as_input<X>(at(v, i)).primal());
    };
    return with_inputs<X, P, Memory::fresh>(length(point), seeded,
                                            [&](const auto& inputs) { return with_outputs<P>(f, inputs, collect); });
  };
  const Watch<X> watch;
  auto result = expand(x);
  if (watch.saw_any()) [[unlikely]] {
    mend<X, static_cast<int>(K)>(
        f, saved<P, typename X::Primal>(x), result, watch.sighting(),
        [&](std::size_t j) { return !every_part_is_zero(at(v, j)); },
        [&](const auto& point, auto& beside) { beside = expand(point); });
  }
  return result;
}

/// f(x), f'(x), and so on up to order K.
template <std::size_t K, class F, Real T> [[nodiscard]] auto derivatives(F&& f, const T& x) {
  return derivatives<K>(f, detail::scalars(x), std::array{Common<T>(1)});
}

}  // namespace drivers
}  // namespace fluxion
