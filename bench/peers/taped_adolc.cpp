#include <adolc/adolc.h>
#include <adolc/sparse/sparsedrivers.h>

#include <cstdlib>
#include <memory>

#include "../large.hpp"

namespace {

// With buffers that hold the whole tape, so that none goes to disk.
template <class F> void record(short tape, const F& f, const std::vector<double>& x) {
  const auto room = static_cast<unsigned>(64 * x.size());
  trace_on(tape, 0, room, 3 * room, room, room);
  {
    std::vector<adouble> inputs(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) inputs[i] <<= x[i];
    double ignored = 0;
    for (adouble& output : f(inputs)) output >>= ignored;
  }
  trace_off();
}

struct Triplets {
  int count = 0;
  unsigned* rows = nullptr;
  unsigned* columns = nullptr;
  double* values = nullptr;

  void release() {
    std::free(rows);
    std::free(columns);
    std::free(values);
    *this = {};
  }
};

template <class F> bench::Work sparse_work(F f, std::size_t size, bool reuse) {
  const auto x = bench::random_numbers(size);
  const std::shared_ptr<Triplets> entries(new Triplets, [](Triplets* owned) {
    owned->release();
    delete owned;
    removeTape(1, ADOLC_REMOVE_COMPLETELY);
  });
  const auto compute = [=](bool repeat) {
    if (!repeat) {
      entries->release();
      record(1, f, x);
    }
    std::array options{0, 0, 0, 0};
    const auto n = static_cast<int>(size);
    sparse_jac(1, n, n, repeat ? 1 : 0, x.data(), &entries->count, &entries->rows, &entries->columns, &entries->values, options.data());
  };
  if (reuse) compute(false);
  const auto numbers = [=] {
    bench::RowSums rows;
    for (int k = 0; k < entries->count; ++k) rows.add(entries->rows[k], entries->columns[k], entries->values[k]);
    return rows.sums;
  };
  return {[=] { compute(reuse); }, numbers, static_cast<double>(size)};
}

const bench::Entries entries([] {
  bench::each_sparse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::sparse_first, row, "ADOL-C", [=] { return sparse_work(f, size, false); }});
    bench::enter({bench::sparse_again, row, "ADOL-C", [=] { return sparse_work(f, size, true); }});
  });
});

}  // namespace
