// Contestants enter the rows of tables. main.cpp checks that a row's numbers agree, times it and prints it.
#pragma once

#include <benchmark/benchmark.h>

#include <array>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace bench {

struct Work {
  std::function<void()> run;
  std::function<std::vector<double>()> numbers;  // What `run` computed, or a sample of it.
  double items = 1;                              // The printed time is per item.
};

using Times = std::map<std::string, double>;

// A table's last column. Without a function, it is the fastest peer's time over ours.
struct Figure {
  std::string heading = "ratio";
  double (*of)(const Times&) = nullptr;
};

struct Table {
  std::string title;
  int rounds = 40;
  double tolerance = 1e-9;  // Within which the contestants must agree.
  Figure figure{};
};

// A contestant whose name starts with "fluxion" is ours; one in parentheses is shown for scale, and is no peer.
struct Entry {
  Table table;
  std::string row, contestant;
  std::function<Work()> prepare;
};

inline std::vector<Entry>& entries() {
  static std::vector<Entry> all;
  return all;
}

inline void enter(Entry entry) { entries().push_back(std::move(entry)); }

// At namespace scope, runs a function that makes entries.
struct Entries {
  explicit Entries(void (*make)()) { make(); }
};

inline std::vector<double> random_numbers(std::size_t count) {
  std::mt19937_64 engine(count);
  std::uniform_real_distribution<double> uniform(0.5, 1.5);
  std::vector<double> numbers(count);
  for (double& number : numbers) number = uniform(engine);
  return numbers;
}

template <std::size_t Size> std::vector<std::array<double, Size>> random_points(std::size_t count) {
  const std::vector<double> numbers = random_numbers(count * Size);
  std::vector<std::array<double, Size>> points(count);
  for (std::size_t i = 0; i < numbers.size(); ++i) points[i / Size][i % Size] = numbers[i];
  return points;
}

// Calls `compute` on one point after another. `flatten` lists the numbers of a result.
template <std::size_t Size, class Compute, class Flatten>
Work point_by_point(const Compute& compute, const Flatten& flatten) {
  constexpr std::size_t count = 64;
  const auto points = random_points<Size>(count);
  const auto run = [=] {
    for (const auto& point : points) {
      auto result = compute(point);
      benchmark::DoNotOptimize(&result);
      benchmark::ClobberMemory();
    }
  };
  const auto numbers = [=] {
    std::vector<double> all;
    for (const auto& point : points) flatten(compute(point), all);
    return all;
  };
  return {run, numbers, count};
}

}  // namespace bench
