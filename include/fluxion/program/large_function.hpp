// The gradient, sparse Jacobian and sparse Hessian of a large graph, by way of its terms.
#pragma once

#include "fluxion/drivers/threads.hpp"
#include "fluxion/sparse/results.hpp"
#include "term_runner.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, class Threading = OneThread> Sharing sharing(Threading threads = {}) {
  return [threads](std::size_t count, const std::function<void(std::size_t)>& work) {
    each_piece<T>(threads, count, work);
  };
}

// An accumulation whose entries are compressed by column.
struct SparsePlan : PatternSource {
  Accumulation accumulation;
  Lists by_column;
  std::vector<Slot> slots;

  SparsePlan(Accumulation found, std::size_t rows, std::size_t columns) : accumulation(std::move(found)) {
    const std::vector<Accumulation::Entry> entries = std::move(accumulation.entries);
    std::vector<int> places;
    by_column = compressed(
        rows, columns, entries.size(), [&](std::size_t k) { return std::pair(entries[k].row, entries[k].column); },
        places);
    slots.resize(entries.size());
    for (std::size_t k = 0; k < entries.size(); ++k) slots[static_cast<std::size_t>(places[k])] = entries[k].slot;
  }
};

// Several threads may use it at once.
template <class T> class LargeFunction {
 public:
  const TermGraph<T> terms;  // NOLINT(*-ref-data-members)

  explicit LargeFunction(const Function<T>& f)
      : terms(std::move(TermFinder<T>(f, SimdElement<T> ? run_length : 1).terms)) {}

  // Of the Jacobian for order 1, and of the Hessian for order 2.
  const std::shared_ptr<const SparsePlan>& plan(int order) const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const SparsePlan>& known = plans_[order == 1 ? 0 : 1];
    if (known == nullptr) {
      Accumulator<T> accumulator(terms);
      known = std::make_shared<SparsePlan>(order == 1 ? accumulator.jacobian() : accumulator.hessian(),
                                           order == 1 ? terms.outputs.size() : terms.inputs, terms.inputs);
    }
    return known;
  }

  // Lends a runner, which is kept for later calls unless its precision may go out of date.
  template <class Use> bool with_runner(const Use& use) const {
    std::unique_lock lock(mutex_);
    std::unique_ptr<TermRunner<T>> runner;
    if (!idle_.empty()) runner = std::move(idle_.back()), idle_.pop_back();
    lock.unlock();
    if (runner == nullptr) runner = std::make_unique<TermRunner<T>>(terms);
    const bool answer = use(*runner);
    lock.lock();
    if (std::floating_point<T>) idle_.push_back(std::move(runner));
    return answer;
  }

  // The values, and unless `gradient` is null that of the one output. Returns false if the interpreter has to do it.
  bool find_gradient(std::span<const T> x, std::span<const T> parameters, T* values, T* gradient,
                     const Sharing& share) const {
    return with_runner([&](TermRunner<T>& runner) {
      runner.forward(gradient == nullptr ? 0 : 1, x, parameters, share);
      for (std::size_t i = 0; i < terms.outputs.size(); ++i) values[i] = runner.numbers[terms.outputs[i]];
      if (gradient == nullptr) return true;
      runner.backward(std::array{T(1)});
      return copy_gradient(runner, gradient) && !runner.special;
    });
  }

  // Returns whether it can be trusted.
  bool copy_gradient(const TermRunner<T>& runner, T* gradient) const {
    std::size_t not_finite = 0;
    for (std::size_t j = 0; j < terms.inputs; ++j) not_finite += all_finite(gradient[j] = runner.adjoints[j]) ? 0U : 1U;
    return not_finite == 0 && !runner.extreme;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::array<std::shared_ptr<const SparsePlan>, 2> plans_;
  mutable std::vector<std::unique_ptr<TermRunner<T>>> idle_;
};

// What the two sparse queries share.
template <class T> struct SparseEntries {
  const LargeFunction<T>* large;
  const SparsePlan* plan;
  std::span<T> entries;
  Sharing share;

  // Columns in doubt are found again by find_column(j, dense), on duals over the whole graph. Returns whether any were.
  template <class FindColumn>
  bool collect(TermRunner<T>& runner, std::size_t rows, const FindColumn& find_column) const {
    constexpr std::size_t most_repairs = 128;  // Each takes as long as the function. The rest stay infinite or NaN.
    runner.accumulate(plan->accumulation);
    std::size_t not_finite = 0;
    for (std::size_t k = 0; k < entries.size(); ++k)
      not_finite += all_finite(entries[k] = runner.numbers[plan->slots[k]]) ? 0U : 1U;
    if (not_finite == 0 && !runner.extreme) return false;
    note_fallback(not_finite > 0 ? Fallback::not_finite : Fallback::underflow);
    std::vector<T> dense(rows);
    const Lists& by_column = plan->by_column;
    for (std::size_t j = 0, repairs = 0; j < by_column.size() && (runner.extreme || repairs < most_repairs); ++j) {
      const std::span<T> column = entries.subspan(by_column.start(j), by_column.start(j + 1) - by_column.start(j));
      if (!runner.extreme && std::ranges::all_of(column, [](const T& entry) { return all_finite(entry); })) continue;
      ++repairs;
      find_column(j, dense);
      for (std::size_t k = 0; k < column.size(); ++k) column[k] = dense[by_column.entry(by_column.start(j) + k)];
    }
    return not_finite > 0;
  }
};

template <class T> struct SparseJacobianQuery : SparseEntries<T> {
  static constexpr int order = 1;
  std::span<T> values;

  bool run(const GraphAtPoint<T>& at) const {
    return this->large->with_runner([&](TermRunner<T>& runner) {
      runner.forward(1, at.x, at.parameters, this->share);
      for (std::size_t i = 0; i < values.size(); ++i) values[i] = runner.numbers[this->large->terms.outputs[i]];
      const auto find_column = [&](std::size_t j, std::vector<T>& dense) {
        const auto along = at.along_input(j);
        for (std::size_t i = 0; i < dense.size(); ++i) dense[i] = along.output(i).tangent();
      };
      return this->collect(runner, values.size(), find_column) || runner.special;
    });
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    for (std::size_t i = 0; i < values.size(); ++i) visit(values[i], {i, 0});
    for (std::size_t k = 0; k < this->entries.size(); ++k) visit(this->entries[k], {this->plan->by_column.entry(k), 1});
  }
};

template <class T> struct SparseHessianQuery : SparseEntries<T> {
  static constexpr int order = 2;
  std::span<const T> weights;
  T* value;
  std::span<T> gradient;

  bool run(const GraphAtPoint<T>& at) const {
    const auto weight = [&](std::size_t i) { return weights[i]; };
    return this->large->with_runner([&](TermRunner<T>& runner) {
      runner.forward(1, at.x, at.parameters, this->share);
      T sum = 0;
      for (std::size_t i = 0; i < weights.size(); ++i) {
        if (weights[i] != 0) sum += weights[i] * runner.numbers[this->large->terms.outputs[i]];
      }
      *value = sum;
      runner.backward(weights);
      const bool is_plain = this->large->copy_gradient(runner, gradient.data());
      if (!is_plain)
        at.replay().pull_back(0, weights.size(), weight, [&](std::size_t j, const T& slope) { gradient[j] = slope; });
      runner.find_curvatures(this->share);
      const auto find_column = [&](std::size_t j, std::vector<T>& dense) {
        const auto store = [&](std::size_t i, const Dual<T>& slope) { dense[i] = slope.tangent(); };
        at.along_input(j).pull_back(0, weights.size(), weight, store);
      };
      return this->collect(runner, gradient.size(), find_column) || runner.special || !is_plain;
    });
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    visit(*value, {0, 0});
    for (T& slope : gradient) visit(slope, {0, 1});
    for (T& curvature : this->entries) visit(curvature, {0, 2});
  }
};

// Gives the matrix the plan's pattern, unless it has it.
template <class T>
SparseEntries<T> prepared(const LargeFunction<T>& large, int order, SparseMatrix<T>& matrix, Sharing share) {
  const std::shared_ptr<const SparsePlan>& plan = large.plan(order);
  SparseAccess::note_unchanged(matrix);
  if (SparseAccess::source(matrix) != plan.get())
    SparseAccess::adopt(matrix, plan->by_column, order == 1 ? large.terms.outputs.size() : large.terms.inputs,
                        order == 2, plan);
  return {&large, plan.get(), SparseAccess::values(matrix), std::move(share)};
}

template <class T, class V>
SparseHessianQuery<T> hessian_query(const LargeFunction<T>& large, std::span<const T> weights,
                                    SparseHessianResult<T, V>& result, Sharing share) {
  resize(result.gradient, large.terms.inputs);
  return {prepared(large, 2, result.hessian, std::move(share)),
          weights,
          &result.value,
          {result.gradient.data(), large.terms.inputs}};
}

}  // namespace fluxion::FLUXION_DETAIL
