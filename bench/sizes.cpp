// The drivers other than `gradient`, at sizes known at run time.
#include <fluxion/fluxion.hpp>

#include "large.hpp"
#include "peers/ceres.hpp"

namespace {

using Values = std::vector<double>;

template <class Compute>
void enter(const bench::Table& table, const std::string& call, std::size_t size, const std::string& contestant,
           bool checked, Compute compute) {
  bench::enter({table, call + ", " + std::to_string(size), contestant, [=] {
                  bench::Work work = bench::gradient_work(size, 1, compute);
                  if (!checked) work.numbers = nullptr;
                  return work;
                }});
}

[[gnu::flatten]] void jet_product(const Values& x, Values& product) {
  static std::vector<ceres::Jet<double, 1>> inputs;
  inputs.resize(x.size());
  for (std::size_t i = 0; i < x.size(); ++i) inputs[i].a = inputs[i].v[0] = x[i];
  const auto y = bench::Broyden{}(inputs);
  for (std::size_t i = 0; i < x.size(); ++i) product[i] = y[i].v[0];
}

// Both sides store the whole Jacobian, and are compared by its diagonal.
template <int Width> [[gnu::flatten]] void jet_jacobian(const Values& x, Values& diagonal) {
  const std::size_t n = x.size();
  static Values jacobian;
  jacobian.resize(n * n);
  bench::in_jet_chunks<Width>(bench::Broyden{}, x, [&](const auto& y, std::size_t first, int count) {
    for (std::size_t i = 0; i < n; ++i) std::copy_n(y[i].v.data(), count, &jacobian[i * n + first]);
  });
  for (std::size_t i = 0; i < n; ++i) diagonal[i] = jacobian[i * n + i];
}

void enter_first_order() {
  const bench::Table table{"Other first derivatives, of a tridiagonal system, ns", 6};
  for (const std::size_t size : {2U, 20U, 1000U, 10'000U}) {
    enter(table, "jvp", size, "fluxion", true, [](const Values& x, Values& product) {
      static fluxion::DerivativeResult<Values> result;
      product.swap(fluxion::jvp(bench::Broyden{}, x, x, result).derivative);
    });
    enter(table, "jvp", size, "Jet, narrow", true, jet_product);
  }
  for (const std::size_t size : {2U, 20U, 1000U}) {
    enter(table, "jacobian", size, "fluxion", true, [](const Values& x, Values& diagonal) {
      static auto result = fluxion::jacobian(bench::Broyden{}, x);
      const double* const entries = fluxion::jacobian(bench::Broyden{}, x, result).jacobian.data();
      for (std::size_t i = 0; i < x.size(); ++i) diagonal[i] = entries[i * x.size() + i];
    });
    enter(table, "jacobian", size, "Jet, narrow", true, jet_jacobian<4>);
    enter(table, "jacobian", size, "Jet, wide", true, jet_jacobian<32>);
  }
}

void enter_second_order() {
  const bench::Table table{"Second derivatives of Rosenbrock's function, ns", 4};
  const auto beside_value = [&](const char* call, std::size_t size, auto compute) {
    enter(table, call, size, "fluxion", false, compute);
    enter(table, call, size, "its value", false, [](const Values& x, Values& out) { out[0] = bench::Rosenbrock{}(x); });
  };
  for (const std::size_t size : {2U, 20U, 200U, 1000U}) {
    beside_value("hessian", size, [](const Values& x, Values& out) {
      static auto result = fluxion::hessian(bench::Rosenbrock{}, x);
      out[0] = fluxion::hessian(bench::Rosenbrock{}, x, result).value;
    });
  }
  for (const std::size_t size : {2U, 20U, 1000U, 10'000U}) {
    beside_value("hvp", size,
                 [](const Values& x, Values& out) { out = fluxion::hvp(bench::Rosenbrock{}, x, x).product; });
  }
}

const bench::Entries first_order(enter_first_order);
const bench::Entries second_order(enter_second_order);

}  // namespace
