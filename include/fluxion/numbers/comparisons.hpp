// Comparisons and classification see primals only, so that code branches as it does on plain numbers.
#pragma once

#include <cmath>
#include <compare>

#include "fluxion/rules/toolkit.hpp"

namespace fluxion {
namespace detail {

// Asks a question of the plain numbers under the arguments. A number that stands for several plain ones answers
// for itself, with a condition that `choose` understands and that converts to bool.
template <class Question, class... Args> FLUXION_INLINE constexpr auto condition(const Args&... args) {
  using X = Common<Args...>;
  if constexpr (!Number<X>) {
    return Question::of(args...);
  } else if constexpr (Undifferentiated<X> || is_recorded<X>) {
    return Algebra<X>::ask(Question{}, as<X>(args)...);
  } else {
    return condition<Question>(below<X>(operand<X>(args))...);
  }
}

// Users' code, which sees numbers with derivatives, gets a bool. Rules run on the level below.
template <class Question, class... Args> FLUXION_INLINE constexpr auto ask(const Args&... args) {
  if constexpr (Undifferentiated<Common<Args...>>) {
    return condition<Question>(args...);
  } else {
    return static_cast<bool>(condition<Question>(args...));
  }
}

struct Less {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a < b; }
};
struct LessOrEqual {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a <= b; }
};
struct Equal {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& a, const T& b) { return a == b; }
};

struct IsNan {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using std::isnan;
    return isnan(x);
  }
};
struct IsInf {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using std::isinf;
    return isinf(x);
  }
};
struct IsFinite {
  template <class T> FLUXION_INLINE static constexpr bool of(const T& x) {
    using std::isfinite;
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

}  // namespace detail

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

template <Number X> FLUXION_INLINE constexpr auto isnan(const X& x) { return detail::ask<detail::IsNan>(x); }
template <Number X> FLUXION_INLINE constexpr auto isinf(const X& x) { return detail::ask<detail::IsInf>(x); }
template <Number X> FLUXION_INLINE constexpr auto isfinite(const X& x) { return detail::ask<detail::IsFinite>(x); }
template <Number X> FLUXION_INLINE constexpr auto isnormal(const X& x) { return detail::ask<detail::IsNormal>(x); }
template <Number X> FLUXION_INLINE constexpr auto signbit(const X& x) { return detail::ask<detail::SignBit>(x); }

template <Number X> constexpr int fpclassify(const X& x) {
  using std::fpclassify;
  return fpclassify(fluxion::primal(x));
}

template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto isless(const A& a, const B& b) { return a < b; }
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto isgreater(const A& a, const B& b) { return a > b; }
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto islessequal(const A& a, const B& b) { return a <= b; }
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto isgreaterequal(const A& a, const B& b) {
  return a >= b;
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto islessgreater(const A& a, const B& b) {
  return either(a < b, b < a);
}
template <class A, PairsWith<A> B> FLUXION_INLINE constexpr auto isunordered(const A& a, const B& b) {
  return !either(a <= b, b <= a);
}

}  // namespace fluxion
