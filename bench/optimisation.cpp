#include "optimisation.hpp"

#include <malloc.h>

#include <fluxion/assemble.hpp>
#include <fluxion/graph.hpp>

#include "back_ends.hpp"

namespace {

using Values = std::vector<double>;

Values row_sums(const fluxion::SparseMatrix<double>& matrix) {
  bench::RowSums rows;
  for (std::size_t j = 0, k = 0; j < matrix.cols(); ++j) {
    for (; std::cmp_less(k, matrix.column_starts()[j + 1]); ++k)
      rows.add(static_cast<std::size_t>(matrix.row_indices()[k]), j, matrix.values()[k]);
  }
  return rows.sums;
}

template <class F> struct Ours {
  Values x;
  fluxion::Program<double> program = fluxion::record(F{}, x);
  Values weights = bench::random_numbers(program.outputs());
  int order;
  fluxion::SparseJacobianResult<double> first;
  fluxion::SparseHessianResult<double> second;

  Ours(std::size_t size, int wanted) : x(bench::random_numbers(size)), order(wanted) { bench::forget_kernels(); }

  void run() {
    order == 1 ? void(program.sparse_jacobian(x, first)) : void(program.sparse_hessian(x, weights, second));
  }
  [[nodiscard]] Values numbers() const { return row_sums(order == 1 ? first.jacobian : second.hessian); }
};

template <> struct Ours<bench::Sheet> {
  Values x;
  std::vector<std::array<int, 6>> triangles = bench::Sheet::triangles(x.size());
  fluxion::SparseHessianResult<double> second;

  Ours(std::size_t size, int /*order*/) : x(bench::random_numbers(size)) { bench::forget_kernels(); }

  void run() { fluxion::assemble_hessian(bench::Sheet::energy, x, triangles, second); }
  // The peers weight their one output.
  [[nodiscard]] Values numbers() const {
    Values sums = row_sums(second.hessian);
    for (double& sum : sums) sum *= bench::random_numbers(1)[0];
    return sums;
  }
};

double allocated_bytes() {
  const auto heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd);
}

double bytes_per_unknown = 0;  // Of the row that is being timed.

template <class F> void enter_sizes() {
  const bench::Table table{"Sparse Hessians by size, ns per unknown",
                           2,
                           1e-9,
                           {"bytes per unknown", [](const bench::Times& /*times*/) { return bytes_per_unknown; }}};
  for (const std::size_t about : {10'000U, 100'000U, 1'000'000U}) {
    const std::size_t size = F::unknowns(about);
    const std::string row = F::name + (", " + std::to_string(about));
    const auto refilled = [=] {
      Ours<F>(size, 2).run();  // The memory that a thread keeps for any recording is not counted.
      const double before = allocated_bytes();
      const auto solver = std::make_shared<Ours<F>>(size, 2);
      solver->run();
      bytes_per_unknown = (allocated_bytes() - before) / static_cast<double>(size);
      return bench::Work{[=] { solver->run(); }, nullptr, static_cast<double>(size)};
    };
    bench::enter({table, row, "fluxion", refilled});
    bench::enter({table, row, "(set-up)",
                  [=] { return bench::Work{[=] { Ours<F>(size, 2).run(); }, nullptr, static_cast<double>(size)}; }});
  }
}

const bench::Entries entries([] {
  bench::enter_sparse_solver<Ours>("fluxion");
  enter_sizes<bench::Collocation>();
  enter_sizes<bench::Sheet>();
});

}  // namespace
