#include <fluxion/sparse.hpp>
#include <memory>

#include "large.hpp"

namespace {

template <class F> bench::Work work(F f, std::size_t size, bool reuse) {
  const auto x = bench::random_numbers(size);
  const auto result = std::make_shared<decltype(fluxion::sparse_jacobian(f, x))>(fluxion::sparse_jacobian(f, x));
  const auto run = [=] {
    if (reuse) {
      fluxion::sparse_jacobian(f, x, *result);
    } else {
      *result = fluxion::sparse_jacobian(f, x);
    }
  };
  const auto numbers = [=] {
    bench::RowSums rows;
    const auto& matrix = result->jacobian;
    for (std::size_t j = 0, k = 0; j < size; ++j) {
      for (; static_cast<int>(k) < matrix.column_starts()[j + 1]; ++k)
        rows.add(static_cast<std::size_t>(matrix.row_indices()[k]), j, matrix.values()[k]);
    }
    return rows.sums;
  };
  return {run, numbers, static_cast<double>(size)};
}

const bench::Entries entries([] {
  bench::each_sparse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::sparse_first, row, "fluxion", [=] { return work(f, size, false); }});
    bench::enter({bench::sparse_again, row, "fluxion", [=] { return work(f, size, true); }});
  });
});

}  // namespace
