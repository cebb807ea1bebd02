// Turns the rule table into functions that a test can loop over.
#pragma once

#include <array>
#include <fluxion/fluxion.hpp>
#include <string>
#include <utility>
#include <vector>

#include "check.hpp"

namespace test {

template <class X> using Arguments = std::array<X, 3>;

// One overload of one function: the arguments in `mask` are an X, and the others plain numbers.
template <class X> struct Overload {
  std::string name;
  std::size_t arity;
  unsigned differentiable, mask;
  X (*call)(const Arguments<X>&);

  [[nodiscard]] bool varies(std::size_t i) const { return ((mask >> i) & 1U) != 0; }
  [[nodiscard]] bool is_parameter(std::size_t i) const { return ((differentiable >> i) & 1U) == 0; }
};

template <bool Varies, class X> auto argument(const X& x) {
  if constexpr (Varies) {
    return x;
  } else {
    return fluxion::primal(x);
  }
}

template <class Rule, std::size_t I, class... Args>
concept HasSlope =
    sizeof...(Args) == 1 || requires(Rule rule, Args... args) { rule.slope(fluxion::Wrt<I>{}, args..., 0.0); };

enum class Overloads : std::uint8_t { widest, all };

template <class X, Overloads Which, class Rule, std::size_t... I, class Function>
void add_overloads(std::vector<Overload<X>>& table, const char* name, std::index_sequence<I...>, Function) {
  constexpr unsigned differentiable = []<class... Args>(Args...) {
    return ((HasSlope<Rule, I, Args...> ? 1U << I : 0U) | ...);
  }(static_cast<double>(I)...);
  const auto add = [&]<unsigned Mask>(std::integral_constant<unsigned, Mask>) {
    if constexpr (Mask == differentiable || (Which == Overloads::all && (Mask & ~differentiable) == 0)) {
      const auto call = [](const Arguments<X>& x) -> X {
        return Function{}(argument<((Mask >> I) & 1U) != 0>(x[I])...);
      };
      table.push_back({name, sizeof...(I), differentiable, Mask, call});
    }
  };
  [&]<unsigned... M>(std::integer_sequence<unsigned, M...>) {
    (add(std::integral_constant<unsigned, M + 1>{}), ...);
  }(std::make_integer_sequence<unsigned, 7>{});
}

// A plain X has no overloads: the rule's value stands for the function.
#define TEST_ENTRY(function, Rule, arity)                                                                      \
  test::add_overloads<X, Which, fluxion::rules::Rule>(table, #function, std::make_index_sequence<arity>{},     \
                                                      [](const auto&... x) -> X {                              \
                                                        if constexpr (fluxion::Number<X>)                      \
                                                          return fluxion::function(x...);                      \
                                                        else                                                   \
                                                          return fluxion::chain(fluxion::rules::Rule{}, x...); \
                                                      });

struct Elementary {
  template <class X, Overloads Which = Overloads::widest> static std::vector<Overload<X>> overloads() {
    std::vector<Overload<X>> table;
    FLUXION_STANDARD_FUNCTIONS(TEST_ENTRY)
    FLUXION_EXTRA_FUNCTIONS(TEST_ENTRY)
    return table;
  }
};

// At poles, ends of domains, infinities and NaN: no exception, and no derivative that was not asked for.
template <class Table> void check_zero_tangents_stay_zero() {
  using X = fluxion::Dual<fluxion::Dual<double, 2>, 2>;
  const std::array awkward{0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 1e-320, 800.0, -800.0, inf, -inf, nan};
  for (const auto& overload : Table::template overloads<X>()) {
    for (std::size_t k = 0; k < awkward.size() * awkward.size(); ++k) {
      const Arguments<double> point{awkward[k % awkward.size()], awkward[k / awkward.size()],
                                    awkward[k * 5 % awkward.size()]};
      Arguments<X> x;
      for (std::size_t i = 0; i < 3; ++i)
        x[i] = overload.is_parameter(i) ? X(1 + k % 3) : X::variable(X::Primal::variable(point[i], 0), 0);
      INFO(overload.name, " at ", x[0], ", ", x[1], ", ", x[2]);
      const X y = overload.call(x);
      CHECK((y.primal().tangent(1) == 0 && y.tangent(0).tangent(1) == 0 && fluxion::is_zero(y.tangent(1))));
    }
  }
}

}  // namespace test
