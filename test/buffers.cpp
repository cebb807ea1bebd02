#include <fluxion/fluxion.hpp>

#include "support/check.hpp"

TEST_CASE("a function may fill its outputs, in each way of taking them") {
  using X = fluxion::Dual<double, 2>;
  const auto check = [](const auto& f) {
    const auto result = fluxion::jacobian(fluxion::writes(3, f), std::vector{2.0, 5.0});
    std::array<double, 6> buffer{};
    store(result.jacobian, buffer.data(), fluxion::Order::by_rows);
    CHECK(buffer == std::array<double, 6>{5, 2, 0, 0, 0, 1});
    store(result.jacobian, buffer.data(), fluxion::Order::by_columns);
    CHECK(buffer == std::array<double, 6>{5, 0, 0, 2, 0, 1});
  };
  check([](const auto& x, auto& y) { y[0] = x[0] * x[1], y[2] += x[1]; });
  check([](auto x, auto y) { y[0] = x[0] * x[1], y[2] += x[1]; });  // NOLINT(performance-*)
  check([]<class T>(const T* x, T* y) { y[0] = x[0] * x[1], y[2] += x[1]; });
  check(+[](const X* x, X* y) { y[0] = x[0] * x[1], y[2] += x[1]; });

  const auto grows = fluxion::writes(1, [](const auto& x, auto& y) { y.push_back(x[0]); });
  CHECK_THROWS_WITH(static_cast<void>(fluxion::jacobian(grows, std::array{1.0})),
                    "fluxion: the function changed its 1 outputs to 2");
}
