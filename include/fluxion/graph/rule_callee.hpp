// Makes a callee of any rule.
#pragma once

#include <cstring>

#include "fluxion/drivers/implicit.hpp"
#include "simplifier.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class R>
inline constexpr bool is_built_in =
    rules::InTable<R> || OneOf<R, rules::Sign, rules::SmallPower, rules::Ldexp, rules::FractionalPart>;

template <class R>
concept PlainDataRule = std::is_trivially_copyable_v<R> && sizeof(R) <= sizeof(std::uint32_t);

// How emitted code writes the rule's value, or nothing if the standard library cannot.
template <class R> std::string source_of([[maybe_unused]] const R& rule, [[maybe_unused]] std::size_t arity) {
  using namespace rules;
  if constexpr (std::same_as<R, SmallPower>) {
    const int place = rule.exponent + 1;
    return std::array{"1 / $0", "T(1)", "$0", "$0 * $0", "$0 * $0 * $0", "($0 * $0) * ($0 * $0)"}.at(
        static_cast<std::size_t>(place));
  }
  if constexpr (std::same_as<R, Ldexp>) return "ldexp($0, " + std::to_string(rule.exponent) + ")";
  if constexpr (std::same_as<R, Sign>) return "copysign(T(1), $0)";
  if constexpr (std::same_as<R, FractionalPart>) return "$0 - trunc($0)";
  if constexpr (std::same_as<R, Logistic>) return "($0 < 0 ? T(exp($0)) : T(1)) / (1 + exp(-abs($0)))";
  if constexpr (std::same_as<R, Log1pExp>) return "($0 > 0 ? $0 : T(0)) + log1p(exp(-abs($0)))";
  if constexpr (std::same_as<R, LogAddExp>)
    return "($0 < $1 ? $1 : $0) + log1p(exp($0 == $1 ? T(0) : T(-abs($0 - $1))))";
  if constexpr (std::same_as<R, KnownToOrder>) return rule.order < 0 ? "T(NAN)" : "T(0 * $0)";
  if constexpr (Standard<R>) return R::name + std::string(std::array{"($0)", "($0, $1)", "($0, $1, $2)"}.at(arity - 1));
  if constexpr (requires { std::string(rule.source()); }) return rule.source();
  return "";
}

template <class R> consteval Intrinsic intrinsic_of() {
  using namespace rules;
  constexpr std::array matches{std::same_as<R, Abs>,   std::same_as<R, Sign>, std::same_as<R, Sqrt>,
                               std::same_as<R, Floor>, std::same_as<R, Ceil>, std::same_as<R, Trunc>};
  return static_cast<Intrinsic>((std::ranges::find(matches, true) - matches.begin() + 1) % 7);
}

// `Varies` says of each argument whether it was a node or a constant. A user's slope is compiled only for the number
// types that derivatives up to `Order` need, since it may not be written for others.
template <class T, class R, int Order, bool... Varies> class RuleCallee final : public Callee<T> {
  static_assert(sizeof...(Varies) <= most_arguments, "fluxion: a rule in a graph has at most 8 arguments");
  using Indices = std::index_sequence_for<std::bool_constant<Varies>...>;
  using S = Symbol<T>;
  static constexpr std::array varies{Varies...};
  static inline const char identity = 0;

 public:
  explicit RuleCallee(const R& rule) : rule_(rule) {
    using namespace rules;
    this->name = R::name;
    this->arity = sizeof...(Varies);
    this->source = source_of(rule, this->arity);
    this->intrinsic = intrinsic_of<R>();
    this->is_built_in = is_built_in<R>;
    this->has_poles = MayHavePoles<R>;
    this->has_jumps = std::derived_from<R, Step> || std::derived_from<R, Residue> || OneOf<R, FractionalPart, CopySign>;
    this->has_kink = requires { requires R::has_kink; } || requires { requires R::has_tip; };
    this->is_plain_data = PlainDataRule<R>;
    this->type = &identity;
    if constexpr (PlainDataRule<R> && !std::is_empty_v<R>) std::memcpy(&this->state, &rule, sizeof rule);
    if constexpr (OneOf<R, SmallPower, Ldexp>) this->parameter = std::to_string(rule.exponent);
    this->is_small_power = std::same_as<R, SmallPower>;
    if constexpr (requires { std::to_string(rule.derivative); })
      this->parameter = rule.derivative == 0 ? "" : "derivative " + std::to_string(rule.derivative);
    if constexpr (Standard<R> && SimdElement<T> && sizeof...(Varies) == 1)
      this->direct = [](T x, T /*y*/) { return R::value(x); };
    if constexpr (Standard<R> && SimdElement<T> && sizeof...(Varies) == 2)
      this->direct = [](T x, T y) { return R::value(x, y); };
    each_slope([&](auto wrt) { this->moving |= 1U << index(wrt); });
  }

  static bool is_for(const Callee<T>& callee, const R& rule) {
    if (callee.type != &identity) return false;
    if constexpr (!std::is_empty_v<R> && (PlainDataRule<R> || std::has_unique_object_representations_v<R>))
      return std::memcmp(&rule, &static_cast<const RuleCallee&>(callee).rule_, sizeof rule) ==
             0;  // NOLINT(*-memory-comparison)
    return std::is_empty_v<R>;
  }

  T value(const T* values, const NodeId* arguments) const override { return value_of(values, arguments, Indices{}); }
  void slopes(const T* values, const NodeId* arguments, const T& v, T* out) const override {
    slopes_of(values, arguments, v, out, Indices{});
  }

  Dual<T> value([[maybe_unused]] const Dual<T>* values, [[maybe_unused]] const NodeId* arguments) const override {
    if constexpr (Order != 1) return value_of(values, arguments, Indices{});
    this->refuse();
  }
  void slopes([[maybe_unused]] const Dual<T>* values, [[maybe_unused]] const NodeId* arguments,
              [[maybe_unused]] const Dual<T>& v, [[maybe_unused]] Dual<T>* out) const override {
    if constexpr (Order != 1) return slopes_of(values, arguments, v, out, Indices{});
    this->refuse();
  }

  void slopes([[maybe_unused]] const S* arguments, [[maybe_unused]] const S& v,
              [[maybe_unused]] S* out) const override {
    if constexpr (Order == any_order) return slopes_of(arguments, in_order.data(), v, out, Indices{});
    this->refuse();
  }

  bool curvatures([[maybe_unused]] std::size_t k, [[maybe_unused]] const S* x, [[maybe_unused]] const S& v,
                  [[maybe_unused]] const S& s, [[maybe_unused]] S* out) const override {
    if constexpr (Order == any_order && StatesCurvature<R, 0, S, std::bool_constant<Varies>...>) {
      [&]<std::size_t... K>(std::index_sequence<K...> /*indices*/) {
        each_slope([&]<std::size_t I>(Wrt<I> /*wrt*/) {
          const SlopeRule<R, I, sizeof...(K)> slope{rule_};
          if (I == k) each_slope([&](auto wrt) { out[index(wrt)] = slope.slope(wrt, x[K]..., v, s); });
        });
      }(Indices{});
      return true;
    }
    return false;
  }

  bool expand([[maybe_unused]] const S* x, [[maybe_unused]] S* out) const override {
    using namespace rules;
    if constexpr (OneOf<R, SmallPower, Logistic, Log1pExp>) *out = rule_.value(x[0]);
    if constexpr (std::same_as<R, LogAddExp>) {
      // Near its zero this one magnifies the errors of its parts. Only there does the scalar function get a number.
      const S v = rule_.value(x[0], x[1]);
      const auto accurate = abs(v) >= v - max(x[0], x[1]);
      Simplifier<T>& simplifier = *v.recording()->simplifier;
      const OperandList rest{simplifier.node(choose(accurate, std::numeric_limits<T>::quiet_NaN(), x[0])),
                             simplifier.node(x[1])};
      *out =
          choose(accurate, v, simplifier.symbol(simplifier.applied(std::make_shared<RuleCallee>(rule_), rest, true)));
    }
    return OneOf<R, SmallPower, Logistic, Log1pExp, LogAddExp>;
  }

 private:
  template <std::size_t I> static constexpr std::size_t index(Wrt<I> /*wrt*/) { return I; }

  // Calls visit(Wrt<I>) for each argument that has a slope.
  template <class Visit> static void each_slope(const Visit& visit) {
    const auto one = [&]<std::size_t I>(Wrt<I> wrt) {
      if constexpr (moves<std::true_type, std::bool_constant<varies[I]>, I, R, T, std::bool_constant<Varies>...>())
        visit(wrt);
    };
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) { (one(Wrt<I>{}), ...); }(Indices{});
  }

  // A kernel's symbol for a constant argument is still a node, since the constant may change.
  template <bool Moving, class V> static decltype(auto) argument(const V& x) {
    if constexpr (Moving || (std::same_as<V, S> && is_built_in<R>)) {
      return (x);
    } else {
      return fluxion::primal(x);
    }
  }

  template <class V, std::size_t... I>
  V value_of(const V* values, const NodeId* arguments, std::index_sequence<I...> /*indices*/) const {
    return V(chain(rule_, argument<Varies>(values[arguments[I]])...));
  }

  template <class V, std::size_t... I>
  void slopes_of(const V* values, const NodeId* arguments, const V& v, V* out,
                 std::index_sequence<I...> /*indices*/) const {
    each_slope([&]<std::size_t J>([[maybe_unused]] Wrt<J> wrt) {
      if constexpr (requires { rule_.slope(wrt, values[I]..., v); } || requires { rule_.slope(values[I]..., v); }) {
        out[J] = slope<J>(rule_, v, argument<Varies>(values[arguments[I]])...);
      } else {
        this->refuse();
      }
    });
  }

  R rule_;
};

}  // namespace fluxion::FLUXION_DETAIL
