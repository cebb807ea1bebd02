#include <cstdlib>
#include <fluxion/assemble.hpp>
#include <fluxion/graph.hpp>
#include <new>

#include "support/check.hpp"

namespace {

std::size_t allocations = 0;

template <class Work> std::size_t allocations_in(const Work& work) {
  const std::size_t before = allocations;
  work();
  return allocations - before;
}

const auto scalar = [](const auto& x) { return x[0] * sin(x[1]); };
const auto pair = [](const auto& x) { return std::array{x[0] * x[1], x[0] / x[1]}; };

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, std::align_val_t alignment) {
  ++allocations;
  const auto unit = static_cast<std::size_t>(alignment);
  return std::aligned_alloc(unit, (size + unit - 1) / unit * unit);
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void* operator new[](std::size_t size) { return operator new(size); }
[[gnu::noinline]] void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
[[gnu::noinline]] void operator delete[](void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete[](void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

TEST_CASE("small sizes known at compile time allocate nothing") {
  double sum = 0;
  const auto work = [&] {
    sum += fluxion::gradient(scalar, std::array<double, 64>{1, 0}).gradient[1];
    sum += fluxion::jacobian(pair, std::array{2.0, 1.0}).jacobian(0, 1);
    sum += fluxion::jvp(pair, std::array{2.0, 1.0}, std::array{1.0, 0.0}).derivative[0];
  };
  CHECK(allocations_in(work) == 0);
  CHECK(sum == 4);
}

TEST_CASE("refilling allocates nothing after the first time") {
  const std::vector<double> x(100, 1.0);
  auto gradient = fluxion::gradient(scalar, x);
  auto jacobian = fluxion::jacobian(pair, x);
  auto hessian = fluxion::hessian(scalar, x);
  const std::vector<std::array<double, 2>> points(100, {1, 2});
  const auto residual = [](const auto& p, const auto& datum) { return p[0] * datum[0] - datum[1]; };
  auto batch = fluxion::jacobian_batch(pair, points);
  auto normal = fluxion::normal_equations(residual, std::array{1.0}, points);
  const auto refill = [&] {
    fluxion::jacobian_batch(pair, points, batch);
    fluxion::normal_equations(residual, std::array{1.0}, points, normal);
    fluxion::gradient(scalar, x, gradient);
    fluxion::jacobian(pair, x, jacobian);
    fluxion::hessian(scalar, x, hessian);
  };
  CHECK(allocations_in(refill) > 0);
  CHECK(allocations_in(refill) == 0);
}

TEST_CASE("nor does refilling a batch whose points take paths that it has seen") {
  const auto f = [](const auto& x) {
    if (x < 0) return x * x;
    return x < 1 ? sin(x) : exp(x) / x;
  };
  std::vector<double> points(2000, -1);
  auto batch = fluxion::gradient_batch(f, points);
  for (std::size_t p = 0; p < points.size(); ++p) points[p] = 2 - static_cast<double>(p) / 700;
  fluxion::gradient_batch(f, points, batch);
  for (double& x : points) x += 1e-9;
  CHECK(allocations_in([&] { fluxion::gradient_batch(f, points, batch); }) == 0);
  CHECK(batch.gradient(1050, 0) == test::near(std::cos(0.5 + 1e-9)));
}

TEST_CASE("nor does refilling an assembly or a program's sparse Hessian") {
  const auto element = [](const auto& p) { return p[0] * exp(p[1]); };
  const std::vector x(500, 1.0);
  std::vector<std::array<std::size_t, 2>> elements(499);
  for (std::size_t e = 0; e < elements.size(); ++e) elements[e] = {e, e + 1};
  auto sum = fluxion::assemble_hessian(element, x, elements);
  CHECK(allocations_in([&] { fluxion::assemble_hessian(element, x, elements, sum); }) == 0);

  const auto loop = [&]<class X>(const std::vector<X>& p) {
    X total = 0;
    for (const auto& [a, b] : elements) total += element(std::array{p[a], p[b]});
    return total;
  };
  const auto program = fluxion::record(loop, x);
  auto same = program.sparse_hessian(x);
  CHECK(allocations_in([&] { program.sparse_hessian(x, same); }) == 0);
  CHECK(same.hessian(7, 8) == test::near(sum.hessian(7, 8)));
}

TEST_CASE("a thread does not keep the memory of a very long tape") {
  int steps = 6'000'000;
  const auto chain = [&](const auto& x) {
    auto y = x[0];
    for (int i = 0; i < steps; ++i) y += x[1];
    return y;
  };
  const std::vector x(100, 1.0);
  auto result = fluxion::gradient(chain, x);
  fluxion::gradient(chain, x, result);
  CHECK(result.gradient[1] == steps);
  steps = 10;
  CHECK(allocations_in([&] { fluxion::gradient(chain, x, result); }) > 0);
  CHECK(allocations_in([&] { fluxion::gradient(chain, x, result); }) == 0);
}
