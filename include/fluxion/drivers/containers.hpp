// What a driver needs to know about each kind of container, as a point and as a function's output.
#pragma once

#include <iterator>

#include "matrix.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// By argument-dependent lookup, since <valarray> may declare its overloads later.
using std::begin, std::end;
template <class C> FLUXION_CONDUIT constexpr auto first_of(C& container) -> decltype(begin(container)) {
  return begin(container);
}

template <class C> using Element = std::remove_cvref_t<decltype(*first_of(std::declval<const C&>()))>;

template <class C> FLUXION_CONDUIT constexpr std::size_t length(const C& container) {
  return static_cast<std::size_t>(end(container) - first_of(container));
}

template <class C> FLUXION_CONDUIT constexpr decltype(auto) at(C& container, std::size_t i) {
  return first_of(container)[static_cast<std::ptrdiff_t>(i)];
}

// A number counts as a container of one.
template <class C> FLUXION_CONDUIT decltype(auto) entry_of(const C& numbers, [[maybe_unused]] std::size_t i) {
  if constexpr (Real<C>) {
    return (numbers);
  } else {
    return at(numbers, i);
  }
}

// A short loop is written out, so that the numbers that it indexes can stay in registers.
template <std::size_t Extent, class F> FLUXION_CONDUIT void each_index(std::size_t size, const F& f) {
  if constexpr (Extent <= 16) {
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/)
        FLUXION_CONDUIT_LAMBDA { (f(I), ...); }(std::make_index_sequence<Extent>{});
  } else {
    for (std::size_t i = 0; i < size; ++i) f(i);
  }
}

// The containers that results come in.
struct StandardResults {
  template <class T, std::size_t Extent> using Vector = fluxion::Vector<T, Extent>;
  template <class T, std::size_t Rows, std::size_t Columns> using Matrix = fluxion::Matrix<T, Rows, Columns>;
};

template <std::size_t Extent> struct StandardKind {
  static constexpr std::size_t extent = Extent;
  using Results = StandardResults;

  // The container that holds the library's numbers, and what the function is given of it.
  template <class X>
  using Holder = std::conditional_t<Extent == dynamic, std::vector<X>, std::array<X, Extent == dynamic ? 0 : Extent>>;
  template <class H> FLUXION_CONDUIT static const H& argument(const H& holder) { return holder; }

  // A function's output, as a range.
  template <class C> FLUXION_CONDUIT static const C& evaluated(const C& output) { return output; }
};

template <class C> struct Kind : StandardKind<dynamic> {
  static_assert(!requires { C::RowsAtCompileTime; }, "fluxion: Eigen types need #include <fluxion/eigen.hpp>");
};

// std::valarray, known by its members so that its header is not needed.
template <template <class> class C, class T>
  requires requires(C<T> container) { container.cshift(0); }
struct Kind<C<T>> : StandardKind<dynamic> {
  template <class X> using Holder = C<X>;
};

template <class T, std::size_t N> struct Kind<std::array<T, N>> : StandardKind<N> {};
template <class T, std::size_t N> struct Kind<T[N]> : StandardKind<N> {};  // NOLINT(*-avoid-c-arrays)

template <class T, std::size_t N> struct Kind<std::span<T, N>> : StandardKind<N> {
  template <class H> FLUXION_CONDUIT static auto argument(const H& holder) {
    return std::span<const Element<H>, N>(holder.data(), holder.size());
  }
};

// A point whose coordinates are the function's separate arguments.
template <class T, std::size_t N> struct Scalars : std::array<T, N> {};
template <class T, std::size_t N> struct Kind<Scalars<T, N>> : StandardKind<N> {};

template <class C> inline constexpr bool is_scalars = false;
template <class T, std::size_t N> inline constexpr bool is_scalars<Scalars<T, N>> = true;

template <class... Args> FLUXION_CONDUIT constexpr auto scalars(const Args&... args) {
  using T = Common<Args...>;
  return Scalars<T, sizeof...(Args)>{{static_cast<T>(args)...}};
}

// A point of at most `Capacity` entries, copied without the heap. It counts as the same kind of container.
template <class P, std::size_t Capacity> class Copy {
 public:
  FLUXION_CONDUIT explicit Copy(const P& x) : size_(length(x)) {
    each_index<Capacity>(size(), [&](std::size_t i) FLUXION_CONDUIT_LAMBDA {
      if (i < size()) entries_[i] = at(x, i);
    });
  }

  [[nodiscard]] FLUXION_CONDUIT auto begin() const { return entries_.begin(); }
  [[nodiscard]] FLUXION_CONDUIT auto end() const { return entries_.begin() + size(); }

 private:
  [[nodiscard]] FLUXION_CONDUIT std::size_t size() const {
    return Kind<P>::extent == dynamic ? size_ : Kind<P>::extent;
  }

  std::array<Element<P>, Capacity> entries_;
  std::size_t size_;
};
template <class P, std::size_t Capacity> struct Kind<Copy<P, Capacity>> : Kind<P> {};
template <class P, std::size_t Capacity> inline constexpr bool is_scalars<Copy<P, Capacity>> = is_scalars<P>;

// A point of any size, copied in the numbers T. It too counts as the same kind of container.
template <class P, class T = Common<Element<P>>> struct SavedPoint : std::vector<T> {};
template <class P, class T> struct Kind<SavedPoint<P, T>> : Kind<P> {};
template <class P, class T> inline constexpr bool is_scalars<SavedPoint<P, T>> = is_scalars<P>;

template <class P, class T, class Point> [[gnu::noinline]] SavedPoint<P, T> saved(const Point& x) {
  SavedPoint<P, T> copy;
  copy.reserve(length(x));
  for (std::size_t j = 0; j < length(x); ++j) copy.push_back(static_cast<T>(at(x, j)));
  return copy;
}

template <class P> inline constexpr std::size_t most_entries = Kind<P>::extent;
template <class P, std::size_t Capacity> inline constexpr std::size_t most_entries<Copy<P, Capacity>> = Capacity;

// A scalar output counts as a range of one.
template <Real T> struct Kind<T> : StandardKind<1> {
  FLUXION_CONDUIT static std::span<const T, 1> evaluated(const T& output) { return std::span<const T, 1>(&output, 1); }
};

// Results are Eigen's when the point or the output is.
template <class Point, class Output>
using ResultsFor = std::conditional_t<std::same_as<typename Kind<Point>::Results, StandardResults>,
                                      typename Kind<Output>::Results, typename Kind<Point>::Results>;

}  // namespace FLUXION_DETAIL

/// A random-access range of numbers: a std::array, std::vector, std::span, an Eigen vector.
template <class C>
concept Point = requires(const C& container) {
  detail::first_of(container)[0];
  requires Real<detail::Element<C>>;
};

namespace FLUXION_DETAIL {
template <class C, class T>
concept ContiguousOf =
    Point<C> && std::same_as<Element<C>, T> && std::contiguous_iterator<decltype(first_of(std::declval<const C&>()))>;
}

}  // namespace fluxion
