// Every function of the rule table on a GPU, checked against the CPU. Build it with: nvcc -std=c++20 -Iinclude
#include <cstdio>
#include <fluxion/fluxion.hpp>

using Real = fluxion::Dual<double, 3>;

#define COUNT(function, Rule, arity) +1
constexpr int functions = FLUXION_STANDARD_FUNCTIONS(COUNT) FLUXION_EXTRA_FUNCTIONS(COUNT) + 2;
constexpr int points = 256;

#define ARGUMENTS_1 x
#define ARGUMENTS_2 x, y
#define ARGUMENTS_3 x, y, z
#define EVALUATE(function, Rule, arity) *results++ = function(ARGUMENTS_##arity);

__host__ __device__ void evaluate(int point, Real* results) {
  const Real x = Real::variable(2.0 * point / points, 0);  // The poles at 0 and 1 are among these.
  const Real y = Real::variable(0.7, 1);
  const Real z = Real::variable(0.2, 2);
  *results++ = max(x * y - 1, z / x) + pow(x, 3);
  *results++ = 1 / (1 + y / x);
  FLUXION_STANDARD_FUNCTIONS(EVALUATE)
  FLUXION_EXTRA_FUNCTIONS(EVALUATE)
}

__global__ void evaluate_all(Real* results) { evaluate(threadIdx.x, results + threadIdx.x * functions); }

int main() {
  Real* results = nullptr;
  if (cudaMallocManaged(&results, points * functions * sizeof(Real)) != cudaSuccess) {
    std::puts("There is no GPU to run on.");
    return 77;  // Meson counts that as skipped.
  }
  evaluate_all<<<1, points>>>(results);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;

  const auto differ = [](double a, double b) {
    return std::isfinite(b) ? !(std::abs(a - b) <= 1e-12 * (1 + std::abs(b)))
                            : a != b && !(std::isnan(a) && std::isnan(b));
  };
  int differences = 0;
  for (int point = 0; point < points; ++point) {
    Real expected[functions];
    evaluate(point, expected);
    for (int f = 0; f < functions; ++f) {
      const Real& got = results[point * functions + f];
      differences += differ(got.primal(), expected[f].primal());
      for (int i = 0; i < 3; ++i) differences += differ(got.tangent(i), expected[f].tangent(i));
    }
  }
  std::printf("%d functions at %d points: %d differences from the CPU\n", functions, points, differences);
  return differences == 0 ? 0 : 1;
}
