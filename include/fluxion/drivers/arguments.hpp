// Puts the library's numbers in the user's kind of container, and calls the function on them.
#pragma once

#include <utility>

#include "containers.hpp"
#include "kept.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class X, class P> using Holder = typename Kind<P>::template Holder<X>;

// Whether the inputs are few enough to be written out one by one, so that the compiler sees each seed.
template <class P> inline constexpr bool is_small = Kind<P>::extent <= 32;

// A holder on the heap, unless it is small. `make(i)` gives input i.
template <class X, class P> class Inputs {
  static constexpr std::size_t extent = Kind<P>::extent;
  static constexpr bool boxed = extent != dynamic && !fits_stack<X, extent>;

 public:
  template <class Make> FLUXION_CONDUIT Holder<X, P>& fill(std::size_t size, const Make& make) {
    resize(box_, 1);
    Holder<X, P>& holder = box_[0];
    resize(holder, size);
    for (std::size_t i = 0; i < size; ++i) at(holder, i) = make(i);
    return holder;
  }

 private:
  std::conditional_t<boxed, std::vector<Holder<X, P>>, std::array<Holder<X, P>, 1>> box_;
};

// Whether a driver's inputs stay allocated for the next call on this thread.
enum class Memory : unsigned char { fresh, kept };

// Calls `use` on a holder of make(0), make(1), and so on.
template <class X, class P, Memory M, class Make, class Use>
FLUXION_CONDUIT auto with_inputs(std::size_t size, const Make& make, const Use& use) {
  if constexpr (is_small<P> && fits_stack<X, Kind<P>::extent>) {
    return [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
      Holder<X, P> holder{make(I)...};
      return use(holder);
    }(std::make_index_sequence<Kind<P>::extent>{});
  } else if constexpr (M == Memory::kept && std::floating_point<Scalar<X>>) {
    const Kept<Inputs<X, P>> inputs;
    return use(inputs->fill(size, make));
  } else {
    Inputs<X, P> inputs;
    return use(inputs.fill(size, make));
  }
}

template <class F, class H, std::size_t... I>
FLUXION_CONDUIT auto spread(F& f, const H& holder, std::index_sequence<I...> /*indices*/) {
  static_assert(
      requires { f(at(holder, I)...); },
      "fluxion: the function cannot be called with the driver's numbers. Make its parameters `const auto&`, and give "
      "it the point's kind of container or one parameter for each coordinate. For an f(x, y) that fills y, pass "
      "fluxion::writes(outputs, f)");
  return f(at(holder, I)...);
}

template <class P, class F, class H> FLUXION_CONDUIT auto call(F& f, const H& holder) {
  constexpr std::size_t arity = is_small<P> ? Kind<P>::extent : 0;
  if constexpr (is_scalars<P>) {
    return spread(f, holder, std::make_index_sequence<arity>{});
  } else if constexpr (requires { f(Kind<P>::argument(holder)); }) {
    return f(Kind<P>::argument(holder));
  } else {
    return spread(f, holder, std::make_index_sequence<arity>{});
  }
}

// Whether `call` has a way to pass F the holder.
template <class P, class F, class H> consteval bool is_callable() {
  if constexpr (requires(F& f, const H& holder) {
                  requires !is_scalars<P>;
                  f(Kind<P>::argument(holder));
                }) {
    return true;
  } else {
    return []<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
      return std::invocable<F&, decltype(at(std::declval<const H&>(), I))...>;
    }(std::make_index_sequence<is_small<P> ? Kind<P>::extent : 0>{});
  }
}

template <class X, class P, class F>
using OutputOf = decltype(call<P>(std::declval<F&>(), std::declval<const Holder<X, P>&>()));

template <class X, class U> FLUXION_CONDUIT X as_input(const U& coordinate) {
  static_assert(ConstantOf<U, X>,
                "fluxion: the function's number type cannot carry this point's derivatives. Make "
                "the function generic: give it `const auto&` parameters");
  return X(coordinate);
}

// An output that does not depend on the inputs may be a plain number.
template <class X, class U> FLUXION_CONDUIT decltype(auto) as_output(const U& output) {
  static_assert(std::same_as<U, X> || ConstantOf<U, X>,
                "fluxion: the function returns a number of another differentiation. If it captures an outer "
                "variable x, give the inner driver its point in x's type: decltype(x)(1.0)");
  return as<X>(output);
}

inline void check_same_outputs(std::size_t before, std::size_t now) {
  if (now != before)
    fail<std::length_error>("the function returned ", before, " outputs in one pass and ", now, " in the next");
}

// Calls the function, and `use` on its outputs as a range.
template <class P, class F, class H, class Use>
FLUXION_CONDUIT auto with_outputs(F& f, const H& holder, const Use& use) {
  const auto output = call<P>(f, holder);
  return use(Kind<std::remove_const_t<decltype(output)>>::evaluated(output));
}

template <class T, class P> void append_numbers(std::vector<T>& numbers, const P& x) {
  const std::size_t first = numbers.size();
  numbers.resize(first + length(x));
  for (std::size_t j = 0; j < length(x); ++j) numbers[first + j] = static_cast<T>(at(x, j));
}

}  // namespace fluxion::FLUXION_DETAIL
