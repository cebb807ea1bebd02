#pragma once

#include <ceres/jet.h>
#include <ceres/sized_cost_function.h>

#include <memory>

#include "fluxion/fluxion.hpp"

// Functors name these as members of `ceres`, where argument-dependent lookup does not reach.
namespace ceres {
#define FLUXION_USE_IN_CERES(function, Rule, arity) using fluxion::function;
// NOLINTBEGIN(misc-unused-using-decls)
FLUXION_STANDARD_FUNCTIONS(FLUXION_USE_IN_CERES)
using fluxion::fdim, fluxion::fmax, fluxion::fmin, fluxion::norm;
using fluxion::fpclassify, fluxion::isfinite, fluxion::isinf, fluxion::isnan, fluxion::isnormal, fluxion::signbit;
using fluxion::isgreater, fluxion::isgreaterequal, fluxion::isless, fluxion::islessequal, fluxion::islessgreater,
    fluxion::isunordered;
// NOLINTEND(misc-unused-using-decls)
#undef FLUXION_USE_IN_CERES
}  // namespace ceres

namespace fluxion {

/// Takes the place of ceres::AutoDiffCostFunction, with the same functor and arguments.
template <class Functor, int Residuals, int... Blocks>
class CostFunction final : public ceres::SizedCostFunction<Residuals, Blocks...> {
  static constexpr bool is_dynamic = Residuals == ceres::DYNAMIC;

 public:
  explicit CostFunction(Functor* functor, ceres::Ownership ownership = ceres::TAKE_OWNERSHIP)
    requires(!is_dynamic)
      : functor_(functor), owner_(ownership == ceres::TAKE_OWNERSHIP ? functor : nullptr) {}

  CostFunction(Functor* functor, int residuals, ceres::Ownership ownership = ceres::TAKE_OWNERSHIP)
    requires is_dynamic
      : functor_(functor), owner_(ownership == ceres::TAKE_OWNERSHIP ? functor : nullptr) {
    this->set_num_residuals(residuals);
  }

  template <std::same_as<int>... Count>
  explicit CostFunction(std::unique_ptr<Functor> functor, Count... residuals)
      : CostFunction(functor.release(), residuals...) {}

  /// Makes the functor from these arguments.
  template <class... Args>
    requires(!is_dynamic && std::constructible_from<Functor, Args...>)
  explicit CostFunction(Args&&... args) : CostFunction(new Functor(std::forward<Args>(args)...)) {}

  [[nodiscard]] const Functor& functor() const { return *functor_; }

  bool Evaluate(const double* const* parameters, double* residuals, double** jacobians) const override {
    if (jacobians == nullptr) return call([&](std::size_t block) { return parameters[block]; }, residuals);
    std::array<double, starts.back()> x;
    each_block([&](std::size_t block, auto size) { std::copy_n(parameters[block], size(), &x[starts[block]]); });
    try {
      const auto result = jacobian([this](const auto& point) { return this->residuals_at(point); }, x);
      std::ranges::copy(result.value, residuals);
      each_block([&](std::size_t block, auto size) {
        for (std::size_t i = 0; jacobians[block] != nullptr && i < result.value.size(); ++i)
          std::copy_n(result.jacobian.data() + i * x.size() + starts[block], size(), jacobians[block] + i * size());
      });
    } catch (const Refused&) {
      return false;
    }
    return true;
  }

 private:
  // The functor returned false. As an exception, that also keeps a driver from using a point beside a special one.
  struct Refused : std::exception {};

  static constexpr auto starts = [] {
    std::array<std::size_t, sizeof...(Blocks) + 1> sums{0, Blocks...};
    for (std::size_t k = 1; k < sums.size(); ++k) sums[k] += sums[k - 1];
    return sums;
  }();

  template <class Visit> FLUXION_CONDUIT static void each_block(const Visit& visit) {
    std::size_t block = 0;
    (visit(block++, std::integral_constant<std::size_t, Blocks>{}), ...);
  }

  template <class Block, class X> FLUXION_CONDUIT bool call(const Block& block, X* residuals) const {
    return [&]<std::size_t... K>(std::index_sequence<K...> /*indices*/) FLUXION_CONDUIT_LAMBDA {
      return std::as_const(*functor_)(block(K)..., residuals);
    }(std::make_index_sequence<sizeof...(Blocks)>{});
  }

  template <class P> auto residuals_at(const P& point) const {
    Vector<detail::Element<P>, is_dynamic ? dynamic : std::size_t{is_dynamic ? 0 : Residuals}> residuals{};
    detail::resize(residuals, static_cast<std::size_t>(this->num_residuals()));
    if (!call([&](std::size_t block) { return point.data() + starts[block]; }, residuals.data())) throw Refused{};
    return residuals;
  }

  Functor* functor_;
  std::unique_ptr<Functor> owner_;
};

}  // namespace fluxion
