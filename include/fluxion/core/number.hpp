// The number concept that rules, operators and interop are written against, and how numbers mix with constants.
#pragma once

#include <concepts>
#include <cstddef>
#include <limits>
#include <type_traits>

#include "attributes.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

template <class X> inline constexpr bool is_number = false;

template <class...> inline constexpr bool never = false;

template <class T, class... Types>
concept OneOf = (std::same_as<T, Types> || ...);

// What a number type supplies: negate, add, subtract, multiply, divide, apply (the chain rule); and its
// `size` derivatives, up to an `order`: derivative(x, i), degree(i) and assemble(primal, derivatives).
template <class X> struct Algebra;

// The number that an expression template stands for.
template <class U> struct Evaluation {
  using type = U;
};
template <class U> using Evaluated = typename Evaluation<U>::type;

}  // namespace FLUXION_DETAIL

/// One of the library's own numbers, such as Dual. It has a `primal()` of type `Primal`.
template <class X>
concept Number = detail::is_number<X>;

/// A built-in or multiprecision number, which carries no derivatives. (mpfr_float has a radix, but denies that its
/// limits are specialised.)
template <class T>
concept Plain = !Number<T> && (std::is_arithmetic_v<T> ||
                               (std::is_class_v<T> && std::numeric_limits<detail::Evaluated<T>>::radix > 0));

template <class T>
concept Real = Number<T> || Plain<T>;

namespace FLUXION_DETAIL {

template <class... Args>
concept AnyNumber = (Number<Args> || ...);

// A multiprecision type that fixes its precision. In any other, a result is only as precise as its operands.
template <class T>
concept FixedDigits =
    Plain<T> && std::is_class_v<T> && std::numeric_limits<T>::digits != std::numeric_limits<int>::max();

// A number type that carries no derivatives, but serves as the primal of one that does.
template <class X>
concept Undifferentiated = Number<X> && Algebra<X>::order == 0;

// A number type that stands for many plain numbers, so that it has no one primal to look at. Its Algebra answers
// comparisons: ask(question, operands...).
template <class X>
concept Indefinite = Number<X> && requires { requires Algebra<X>::is_indefinite; };

// Whether the plain value can be read without tying an enclosing recording to it.
template <class X> inline constexpr bool shows_value = true;
template <Number X> inline constexpr bool shows_value<X> = !Indefinite<X> && shows_value<typename X::Primal>;

template <class T> struct Nesting {
  using Scalar = T;
  static constexpr int depth = 0;
};
template <Number X> struct Nesting<X> {
  using Scalar = typename Nesting<typename X::Primal>::Scalar;
  static constexpr int depth = 1 + Nesting<typename X::Primal>::depth;
};

template <class First, class... Rest> struct DeepestOf {
  using type = First;
};
template <class A, class B, class... Rest>
struct DeepestOf<A, B, Rest...>
    : DeepestOf<std::conditional_t<(Nesting<B>::depth > Nesting<A>::depth), B, A>, Rest...> {};
template <class... Args> using Deepest = typename DeepestOf<Args...>::type;

template <class U, class T>
concept ConvertsTo = std::is_arithmetic_v<U> || std::is_convertible_v<const U&, T>;

}  // namespace FLUXION_DETAIL

/// The plain type under any nesting.
template <class X> using Scalar = typename detail::Nesting<X>::Scalar;

/// A value that the number type X takes as a constant: a literal, its primal type, or what converts to that.
template <class U, class X>
concept ConstantOf = Number<X> && !std::same_as<U, X> && detail::ConvertsTo<U, typename X::Primal>;

/// The arguments of one operation: at least one number, and constants.
template <class... Args>
concept Operands = detail::AnyNumber<Args...> && ((Number<Args> || ConstantOf<Args, detail::Deepest<Args...>>) && ...);

namespace FLUXION_DETAIL {

// The library's named functions take a parameter pack that this counts. A pack is less specialised than any fixed list
// of parameters, so where a user has a template of the same name, such as `max` or `lerp`, the user's is called.
template <std::size_t Count, class... Args>
concept Counted = sizeof...(Args) == Count;

template <std::size_t Count, class... Args>
concept Arguments = Counted<Count, Args...> && Operands<Args...>;

template <class... Args>
concept OneReal = sizeof...(Args) == 1 && (Real<Args> && ...);

template <class... Args> struct CommonOf {};
template <Plain... Args> struct CommonOf<Args...> {
  using Widest = std::common_type_t<Evaluated<Args>...>;
  using type = std::conditional_t<std::is_integral_v<Widest>, double, Widest>;
};
template <class... Args>
  requires Operands<Args...>
struct CommonOf<Args...> {
  using type = Deepest<Args...>;
  static_assert(((std::same_as<Args, type> || ConstantOf<Args, type>) && ...),
                "fluxion: these numbers belong to different differentiations (another T, N or tag). If an inner "
                "function captures an outer variable x, give the inner driver its point in x's type: decltype(x)(1.0)");
};

}  // namespace FLUXION_DETAIL

/// The result type of an operation: the most deeply nested number. Plain integers count as double, as in <cmath>.
template <class... Args> using Common = typename detail::CommonOf<Args...>::type;

/// The plain number under any nesting.
template <Real X> FLUXION_INLINE constexpr detail::Evaluated<Scalar<X>> primal(const X& x) {
  if constexpr (Number<X>) {
    return fluxion::primal(x.primal());
  } else {
    return x;
  }
}

namespace FLUXION_DETAIL {

// What a number over T may be cast to, which drops its derivatives.
template <class U, class T>
concept PlainCast = std::is_arithmetic_v<U> || std::same_as<U, Scalar<T>>;

// Copies only when the type differs: a multiprecision copy may allocate.
template <class T, class U> FLUXION_INLINE constexpr decltype(auto) as(const U& u) {
  if constexpr (std::same_as<T, U>) {
    return (u);
  } else {
    return static_cast<T>(u);
  }
}

// An argument of an operation on X. A constant stays as shallow as it can, so that it costs no tangent work.
template <class X, class U> FLUXION_INLINE constexpr decltype(auto) operand(const U& u) {
  return as<std::conditional_t<Number<U>, U, Scalar<X>>>(u);
}

// An operand as the level below X sees it.
template <class X, class U> FLUXION_INLINE constexpr const auto& below(const U& u) {
  if constexpr (std::same_as<X, U>) {
    return u.primal();
  } else {
    return u;
  }
}

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
