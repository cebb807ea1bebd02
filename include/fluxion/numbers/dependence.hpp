// A number that carries, in place of derivatives, the set of inputs that it depends on.
#pragma once

#include "fluxion/rules/chain.hpp"
#include "index_sets.hpp"
#include "operators.hpp"

namespace fluxion {

// Only `sparse_jacobian` makes these. N is unused: every number type has the same template parameters.
template <class T, std::size_t N, class Tag> class Dependence;

template <class T, std::size_t N, class Tag> inline constexpr bool detail::is_number<Dependence<T, N, Tag>> = true;

template <class T, std::size_t N, class Tag> class Dependence {
 public:
  using Primal = T;

  Dependence() = default;
  template <detail::ConvertsTo<T> U>
  Dependence(const U& value) : primal_(static_cast<T>(value)) {}  // NOLINT(*-explicit-*): as Dual.
  Dependence(T primal, detail::IndexSets::Id set) : primal_(std::move(primal)), inputs_(set) {}

  [[nodiscard]] const T& primal() const { return primal_; }
  [[nodiscard]] detail::IndexSets::Id inputs() const { return inputs_; }

  template <detail::PlainCast<T> U> explicit operator U() const { return static_cast<U>(primal_); }

 private:
  T primal_{};
  detail::IndexSets::Id inputs_ = 0;
};

namespace FLUXION_DETAIL {

template <class T, std::size_t N, class Tag> inline constexpr bool can_survey<Dependence<T, N, Tag>> = false;

template <class T, std::size_t N, class Tag> struct Algebra<Dependence<T, N, Tag>> {
  using X = Dependence<T, N, Tag>;
  using Id = IndexSets::Id;

  // Gives this thread's numbers their sets, for as long as it lives.
  class Detection {
   public:
    explicit Detection(std::size_t inputs) : sets(inputs) { current = this; }
    ~Detection() { current = nullptr; }
    Detection(const Detection&) = delete;
    Detection& operator=(const Detection&) = delete;

    IndexSets sets;
    Id taken_apart = 0;
    bool reassembled = false;
  };

  FLUXION_INLINE static X negate(const X& a) { return X(-a.primal(), a.inputs()); }
  template <class B> FLUXION_INLINE static X add(const X& a, const B& b) {
    return X(a.primal() + below<X>(b), unite(a, b));
  }
  template <class B> FLUXION_INLINE static X multiply(const X& a, const B& b) {
    return X(a.primal() * below<X>(b), unite(a, b));
  }
  template <class A, class B> FLUXION_INLINE static X subtract(const A& a, const B& b) {
    return X(below<X>(a) - below<X>(b), unite(a, b));
  }
  template <class A, class B> FLUXION_INLINE static X divide(const A& a, const B& b) {
    return X(below<X>(a) / below<X>(b), unite(a, b));
  }

  template <class R, class... Args> static X apply(const R& rule, const Args&... args) {
    Id set = 0;
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
      ((set = moves<X, Args, I, R, T, Args...>() ? detection().sets.unite(set, inputs(args)) : set), ...);
    }(std::index_sequence_for<Args...>{});
    return X(chain(rule, below<X>(args)...), set);
  }

  // The argument that `min` or `max` passes on depends on the other too.
  static X selected(const X& chosen, const X& other) { return X(chosen.primal(), unite(chosen, other)); }

  // A solver takes numbers apart and assembles others from the parts. Each of those depends on all that it took apart.
  static constexpr std::size_t size = 1;
  static constexpr int order = 1;

  static constexpr int degree(std::size_t /*i*/) { return 1; }
  static T derivative(const X& x, std::size_t /*i*/) {
    Detection& now = detection();
    now.taken_apart = now.sets.unite(std::exchange(now.reassembled, false) ? 0 : now.taken_apart, x.inputs());
    return T(x.inputs() == 0 ? 0 : 1);
  }
  template <class Derivatives> static X assemble(const T& primal, const Derivatives& at) {
    static_cast<void>(at(0));
    detection().reassembled = true;
    return X(primal, detection().taken_apart);
  }

 private:
  static inline thread_local Detection* current = nullptr;

  FLUXION_INLINE static Detection& detection() {
    if (current == nullptr) [[unlikely]]
      fail<std::logic_error>("a sparsity pattern cannot be found on several threads. Supply the pattern");
    return *current;
  }

  template <class U> FLUXION_INLINE static Id inputs(const U& u) {
    if constexpr (std::same_as<U, X>) return u.inputs();
    return 0;
  }

  template <class A, class B> FLUXION_INLINE static Id unite(const A& a, const B& b) {
    if constexpr (std::same_as<A, B>) return detection().sets.unite(a.inputs(), b.inputs());
    return inputs(a) + inputs(b);
  }
};

}  // namespace FLUXION_DETAIL
}  // namespace fluxion
