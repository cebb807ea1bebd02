// Keeps a rule in a graph.
#pragma once

#include <cstring>

#include "fluxion/drivers/implicit.hpp"
#include "names.hpp"

namespace fluxion::FLUXION_DETAIL {

// How emitted code writes the rule's value, or nothing if the standard library cannot.
template <class R> std::string source_of([[maybe_unused]] const R& rule, std::size_t arity) {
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
  return "";
}

// `Varies` says of each argument whether it was a node or a constant.
template <class T, class R, bool... Varies> class RuleCallee final : public Callee<T> {
  static_assert(sizeof...(Varies) <= most_arguments, "fluxion: a rule in a graph has at most 8 arguments");
  using Indices = std::index_sequence_for<std::bool_constant<Varies>...>;
  static constexpr std::array varies{Varies...};

 public:
  static inline const char identity = 0;

  explicit RuleCallee(const R& rule) : rule_(rule) {
    this->name = R::name;
    this->arity = sizeof...(Varies);
    this->source = source_of(rule, this->arity);
    this->type = &identity;
    this->has_poles = MayHavePoles<R>;
    if constexpr (std::same_as<R, rules::SmallPower> || std::same_as<R, rules::Ldexp>)
      this->parameter = std::to_string(rule.exponent);
    if constexpr (std::same_as<R, rules::SmallPower>) this->is_square = rule.exponent == 2;
    if constexpr (requires { std::to_string(rule.derivative); })
      this->parameter = rule.derivative == 0 ? "" : "derivative " + std::to_string(rule.derivative);
    [&]<std::size_t... I>(std::index_sequence<I...> /*indices*/) {
      this->moving = ((has_slope<I>() ? 1U << I : 0U) | ...);
    }(Indices{});
  }

  [[nodiscard]] bool is_for(const R& rule) const {
    if constexpr (std::has_unique_object_representations_v<R>) return std::memcmp(&rule, &rule_, sizeof rule) == 0;
    return std::is_empty_v<R>;
  }

  T value(const T* values, const NodeId* arguments) const override { return value(values, arguments, Indices{}); }
  Dual<T> value(const Dual<T>* values, const NodeId* arguments) const override {
    return value(values, arguments, Indices{});
  }

  void slopes(const T* values, const NodeId* arguments, const T& v, T* out) const override {
    slopes(values, arguments, v, out, Indices{});
  }
  void slopes(const Dual<T>* values, const NodeId* arguments, const Dual<T>& v, Dual<T>* out) const override {
    slopes(values, arguments, v, out, Indices{});
  }
  void slopes(const Symbol<T>* values, const NodeId* arguments, const Symbol<T>& v, Symbol<T>* out) const override {
    slopes(values, arguments, v, out, Indices{});
  }

 private:
  template <std::size_t I> static consteval bool has_slope() {
    return moves<std::true_type, std::bool_constant<varies[I]>, I, R, T, std::bool_constant<Varies>...>();
  }

  template <bool Moving, class S> static decltype(auto) argument(const S& x) {
    if constexpr (Moving) {
      return (x);
    } else {
      return fluxion::primal(x);
    }
  }

  template <class S, std::size_t... I>
  S value(const S* values, const NodeId* arguments, std::index_sequence<I...> /*indices*/) const {
    return S(chain(rule_, argument<Varies>(values[arguments[I]])...));
  }

  template <class S, std::size_t... I>
  void slopes(const S* values, const NodeId* arguments, const S& v, S* out,
              std::index_sequence<I...> /*indices*/) const {
    const auto one = [&]<std::size_t J>(Wrt<J> wrt) {
      if constexpr (!has_slope<J>()) {
        return;
      } else if constexpr (
          requires { rule_.slope(wrt, values[I]..., v); } || requires { rule_.slope(values[I]..., v); }) {
        out[J] = slope<J>(rule_, v, argument<Varies>(values[arguments[I]])...);
      } else {
        fail<std::logic_error>("the slope of ", R::name, " takes plain numbers only. Make it a template");
      }
    };
    (one(Wrt<I>{}), ...);
  }

  R rule_;
};

// Its place among the tape's callees. A recent one is shared.
template <class T, class R, bool... Varies> NodeId callee_for(Tape<T>& tape, const R& rule) {
  using Own = RuleCallee<T, R, Varies...>;
  const std::size_t count = tape.callees.size();
  for (std::size_t i = count; i-- > (count > 64 ? count - 64 : 0);) {
    if (tape.callees[i]->type == &Own::identity && static_cast<const Own&>(*tape.callees[i]).is_for(rule))
      return static_cast<NodeId>(i);
  }
  tape.callees.push_back(std::make_shared<Own>(rule));
  return static_cast<NodeId>(count);
}

}  // namespace fluxion::FLUXION_DETAIL
