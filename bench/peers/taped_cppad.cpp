#include <cppad/cppad.hpp>
#include <memory>

#include "../optimisation.hpp"

namespace {

using Indices = std::vector<std::size_t>;
using Values = std::vector<double>;

template <class F> void record(CppAD::ADFun<double>& tape, const F& f, const Values& x) {
  CppAD::thread_alloc::hold_memory(true);
  std::vector<CppAD::AD<double>> inputs(x.begin(), x.end());
  CppAD::Independent(inputs);
  tape.Dependent(inputs, f(inputs));
  tape.check_for_nan(false);
}

struct Sparse {
  CppAD::ADFun<double> tape;
  CppAD::sparse_rc<Indices> pattern;
  CppAD::sparse_rcv<Indices, Values> entries;
  CppAD::sparse_jac_work colouring;

  template <class F> void analyse(const F& f, const Values& x, bool optimise) {
    record(tape, f, x);
    if (optimise) tape.optimize("no_conditional_skip no_compare_op");
    CppAD::sparse_rc<Indices> identity(x.size(), x.size(), x.size());
    for (std::size_t i = 0; i < x.size(); ++i) identity.set(i, i, i);
    tape.for_jac_sparsity(identity, false, false, false, pattern);
    entries = CppAD::sparse_rcv<Indices, Values>(pattern);
    colouring.clear();
  }

  [[nodiscard]] Values numbers() const {
    bench::RowSums rows;
    for (std::size_t k = 0; k < entries.nnz(); ++k) rows.add(entries.row()[k], entries.col()[k], entries.val()[k]);
    return rows.sums;
  }
};

template <class F> struct Solver : Sparse {
  Values x, weights;
  int order;
  CppAD::sparse_hes_work symmetric_colouring;

  Solver(std::size_t size, int wanted) : x(bench::random_numbers(size)), order(wanted) {
    if (order == 1) {
      analyse(F{}, x, true);
      return;
    }
    record(tape, F{}, x);
    tape.optimize("no_conditional_skip no_compare_op");
    weights = bench::random_numbers(tape.Range());
    tape.for_hes_sparsity(std::vector(size, true), std::vector(weights.size(), true), false, pattern);
    CppAD::sparse_rc<Indices> lower(size, size, 0);
    for (std::size_t k = 0; k < pattern.nnz(); ++k) {
      if (pattern.row()[k] >= pattern.col()[k]) lower.push_back(pattern.row()[k], pattern.col()[k]);
    }
    entries = CppAD::sparse_rcv<Indices, Values>(lower);
  }

  void run() {
    order == 1 ? tape.sparse_jac_for(8, x, entries, pattern, "cppad", colouring)
               : tape.sparse_hes(x, weights, entries, pattern, "cppad.symmetric", symmetric_colouring);
  }
};

template <class F> bench::Work sparse_work(F f, std::size_t size, bool reuse) {
  const auto x = bench::random_numbers(size);
  const auto state = std::make_shared<Sparse>();
  if (reuse) state->analyse(f, x, true);
  const auto run = [=] {
    if (!reuse) state->analyse(f, x, false);
    state->tape.sparse_jac_for(8, x, state->entries, state->pattern, "cppad", state->colouring);
  };
  return {run, [=] { return state->numbers(); }, static_cast<double>(size)};
}

template <class F> bench::Work reverse_work(F f, std::size_t size) {
  const auto tape = std::make_shared<CppAD::ADFun<double>>();
  record(*tape, [&](const auto& x) { return std::vector{f(x)}; }, bench::random_numbers(size));
  tape->optimize("no_conditional_skip");
  return bench::gradient_work(size, static_cast<double>(size), [=](const Values& x, Values& gradient) {
    tape->Forward(0, x);
    gradient = tape->Reverse(1, Values{1});
  });
}

const bench::Entries entries([] {
  bench::enter_sparse_solver<Solver>("CppAD");
  bench::each_reverse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::reverse, row, "CppAD", [=] { return reverse_work(f, size); }});
  });
  bench::each_recording([](auto f, std::size_t size, const std::string& row) {
    const auto afresh = [=](const Values& x, Values& gradient) {
      CppAD::ADFun<double> tape;
      record(tape, [&](const auto& inputs) { return std::vector{f(inputs)}; }, x);
      tape.Forward(0, x);
      gradient = tape.Reverse(1, Values{1});
    };
    bench::enter({bench::recording, row, "CppAD",
                  [=] { return bench::gradient_work(size, static_cast<double>(size), afresh); }});
  });
  bench::each_sparse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::sparse_first, row, "CppAD", [=] { return sparse_work(f, size, false); }});
    bench::enter({bench::sparse_again, row, "CppAD", [=] { return sparse_work(f, size, true); }});
  });
});

}  // namespace
