// Comparisons and classification see primals only, so that code branches as it does on plain numbers.
#pragma once

#include <cmath>
#include <compare>

#include "fluxion/rules/toolkit.hpp"

namespace fluxion {
namespace FLUXION_DETAIL {

// Asks a question of the plain numbers under the arguments. A number that stands for several plain ones answers
// for itself, with a condition that `choose` understands and that converts to bool.
template <class Question, class... Args> FLUXION_INLINE constexpr auto condition(const Args&... args) {
  using X = Common<Args...>;
  if constexpr (!Number<X>) {
    return Question::of(args...);
  } else if constexpr (Indefinite<X>) {
    return Algebra<X>::ask(Question{}, as<X>(args)...);
  } else {
    return condition<Question>(below<X>(operand<X>(args))...);
  }
}

// As `condition`, for a comparison that decides the function's path. A driver learns of it if it ties.
template <class Question, Test Kind, class A, class B> FLUXION_INLINE constexpr auto observed(const A& a, const B& b) {
  auto outcome = condition<Question>(a, b);
  if constexpr (Watchable<Common<A, B>>) observe<Kind>(outcome, a, b);
  return outcome;
}

// Users' code, which sees numbers with derivatives, gets a bool. Rules run on the level below.
template <class Question, class... Args> FLUXION_INLINE constexpr auto ask(const Args&... args) {
  if constexpr (Undifferentiated<Common<Args...>>) {
    return condition<Question>(args...);
  } else if constexpr (requires { Question::test; }) {
    return static_cast<bool>(observed<Question, Question::test>(args...));
  } else {
    return static_cast<bool>(condition<Question>(args...));
  }
}

struct Less {
  static constexpr Test test = Test::ordering;
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a < b; }
};
struct LessOrEqual {
  static constexpr Test test = Test::ordering;
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a <= b; }
};
// As Less, but a NaN raises no floating-point exception.
struct QuietLess : Less {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) {
    if constexpr (rules::has_whole_cmath<T>) {
      if (!FLUXION_IS_CONSTANT_EVALUATED()) return std::isless(a, b);
    }
    return a < b;
  }
};
struct Equal {
  static constexpr Test test = Test::equality;
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a == b; }
};

struct IsNan {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using rules::isnan;
    return isnan(x);
  }
};
struct IsInf {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using rules::isinf;
    return isinf(x);
  }
};
struct IsFinite {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using rules::isfinite;
    return isfinite(x);
  }
};
struct IsNormal {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using rules::isnormal;
    return isnormal(x);
  }
};
struct SignBit {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using std::signbit;
    return signbit(x) != 0;
  }
};

}  // namespace FLUXION_DETAIL

/// With `A`, the two operands of one operation.
template <class B, class A>
concept PairsWith = Operands<A, B>;

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator==(const A& a, const B& b) {
  return detail::ask<detail::Equal>(a, b);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator!=(const A& a, const B& b) {
  return !detail::ask<detail::Equal>(a, b);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator<(const A& a, const B& b) {
  return detail::ask<detail::Less>(a, b);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator>(const A& a, const B& b) {
  return detail::ask<detail::Less>(b, a);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator<=(const A& a, const B& b) {
  return detail::ask<detail::LessOrEqual>(a, b);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto operator>=(const A& a, const B& b) {
  return detail::ask<detail::LessOrEqual>(b, a);
}
template <class A, PairsWith<A> B> constexpr std::partial_ordering operator<=>(const A& a, const B& b) {
  if (detail::ask<detail::Less>(a, b)) return std::partial_ordering::less;
  if (detail::ask<detail::Less>(b, a)) return std::partial_ordering::greater;
  return detail::ask<detail::Equal>(a, b) ? std::partial_ordering::equivalent : std::partial_ordering::unordered;
}

#define FLUXION_DEFINE_QUESTION(function, arity, answer)                \
  template <class... Args>                                              \
    requires detail::Arguments<arity, Args...>                          \
  FLUXION_INLINE constexpr auto function(const Args&... args) {         \
    [[maybe_unused]] const auto& a = detail::nth<0>(args...);           \
    [[maybe_unused]] const auto& b = detail::nth<(arity) - 1>(args...); \
    return answer;                                                      \
  }

FLUXION_DEFINE_QUESTION(isnan, 1, detail::ask<detail::IsNan>(a))
FLUXION_DEFINE_QUESTION(isinf, 1, detail::ask<detail::IsInf>(a))
FLUXION_DEFINE_QUESTION(isfinite, 1, detail::ask<detail::IsFinite>(a))
FLUXION_DEFINE_QUESTION(isnormal, 1, detail::ask<detail::IsNormal>(a))
FLUXION_DEFINE_QUESTION(signbit, 1, detail::ask<detail::SignBit>(a))

FLUXION_DEFINE_QUESTION(isless, 2, detail::ask<detail::QuietLess>(a, b))
FLUXION_DEFINE_QUESTION(isgreater, 2, isless(b, a))
FLUXION_DEFINE_QUESTION(islessequal, 2, either(isless(a, b), a == b))
FLUXION_DEFINE_QUESTION(isgreaterequal, 2, islessequal(b, a))
FLUXION_DEFINE_QUESTION(islessgreater, 2, either(isless(a, b), isless(b, a)))
FLUXION_DEFINE_QUESTION(isunordered, 2, !either(islessgreater(a, b), a == b))

template <Number X> FLUXION_HOST_DEVICE constexpr int fpclassify(const X& x) {
  if (isnan(x)) return FP_NAN;
  if (isinf(x)) return FP_INFINITE;
  if (isnormal(x)) return FP_NORMAL;
  return x == 0 ? FP_ZERO : FP_SUBNORMAL;
}

}  // namespace fluxion
