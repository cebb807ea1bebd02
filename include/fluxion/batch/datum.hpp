// Binds a point's datum to the function, as its last argument.
#pragma once

#include "fluxion/drivers/arguments.hpp"
#include "fluxion/drivers/level.hpp"
#include "fluxion/rules/chain.hpp"

namespace fluxion::FLUXION_DETAIL {

struct NoData {
  NoData operator[](std::size_t /*point*/) const { return {}; }
};

template <class D>
concept PlainData = Plain<D> || (Point<D> && Plain<Element<D>> && is_small<D>);

template <class D> inline constexpr std::size_t datum_size = Kind<D>::extent;
template <> inline constexpr std::size_t datum_size<NoData> = 0;

// A datum of the shape of a D, from make(0), make(1), and so on.
template <class X, class D, class Make> FLUXION_CONDUIT auto lifted_datum(const Make& make) {
  if constexpr (Plain<D>) {
    return X(make(0));
  } else {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
      return Holder<X, D>{X(make(I))...};
    }(std::make_index_sequence<datum_size<D>>{});
  }
}

// f with a last argument bound.
template <class F, class D> struct WithDatum {
  F* f;
  const D* datum;

  template <class... Args>
  FLUXION_CONDUIT auto operator()(const Args&... args) const -> decltype((*f)(args..., *datum)) {
    return (*f)(args..., *datum);
  }
};

// The same, with the datum made constants of the type of the other arguments.
template <class F, class D> struct WithLiftedDatum {
  F* f;
  const D* datum;

  template <class X> FLUXION_CONDUIT auto lifted() const {
    return lifted_datum<X, D>([&](std::size_t i)
                                  FLUXION_CONDUIT_LAMBDA { return static_cast<Scalar<X>>(entry_of(*datum, i)); });
  }

  template <class First, class... Rest>
  FLUXION_CONDUIT auto operator()(const First& first, const Rest&... rest) const
      -> decltype((*f)(first, rest..., this->template lifted<NumberOf<First>>())) {
    return (*f)(first, rest..., lifted<NumberOf<First>>());
  }
};

template <class F, class D> struct FirstParameter<WithDatum<F, D>> : FirstParameter<std::decay_t<F>> {};

// Whether F is to get a datum that holds X, after a P of them or after its coordinates.
template <class F, class X, class P, class D> consteval bool takes_lifted() {
  if constexpr (!PlainData<D> || Concrete<F>) {
    return false;
  } else if constexpr (!std::same_as<NumberOf<D>, Scalar<X>>) {
    // Converted data would compute differently, as day / 7 does for an int. So they stay as they are, if f takes that.
    if constexpr (is_callable<P, const WithDatum<F, D>, Holder<X, P>>()) {
      return false;
    } else {
      return is_callable<P, const WithLiftedDatum<F, D>, Holder<X, P>>();
    }
  } else {
    return is_callable<P, const WithLiftedDatum<F, D>, Holder<X, P>>();
  }
}

}  // namespace fluxion::FLUXION_DETAIL
