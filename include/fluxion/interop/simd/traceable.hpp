// A problem as a Workload.
#pragma once

#include "problem.hpp"
#include "trace/traced_algebra.hpp"
#include "transpose.hpp"
#include "workload.hpp"

namespace fluxion::FLUXION_DETAIL {

// The varying numbers are the datum's, then the point's.
template <class F, class Points, class Data, class L> class Traceable final : public Workload<L> {
  using Source = Problem<F, Points, Data>;
  using T = Scalar<L>;
  using P = typename Source::P;
  using D = typename Source::D;
  using Primal = Traced<T, 1, L>;
  using X = Dual<Primal, 1, Level<std::decay_t<F>>>;

  static constexpr bool is_shared = std::same_as<Points, Shared<P>>;
  static constexpr std::size_t first_coordinate = datum_size<D>;

 public:
  explicit Traceable(const Source& problem) : problem_(&problem) {
    this->count = problem.count();
    this->directions = problem.inputs();
    this->outputs = problem.outputs();
    this->varying = first_coordinate + (is_shared ? 0 : problem.inputs());
  }

  void trace(std::size_t p, Trace<L>& trace, std::vector<Wire>& wires) const override {
    const auto input = [&](const auto& value, std::size_t index) {
      return Primal(static_cast<T>(value), trace, trace.circuit.input(index));
    };
    const auto seeded = [&](std::size_t j) {
      const T value = static_cast<T>(entry_of(problem_->points()[p], j));
      return X(is_shared ? Primal(value) : input(value, first_coordinate + j), Primal(1, trace, trace.circuit.seed(j)));
    };
    const auto collect = [&](const auto& results) {
      problem_->check_outputs(length(results));
      wires.push_back(trace.on_path);
      for (const auto& result : results) add_output(as_output<X>(result), trace, wires);
    };
    const Claim<X> claim;
    with_inputs<X, P, Memory::kept>(this->directions, seeded, [&](const auto& inputs) {
      if constexpr (Source::has_data) {
        const auto datum =
            lifted_datum<X, D>([&](std::size_t i) { return input(entry_of(problem_->data()[p], i), i); });
        const WithDatum<F, std::remove_const_t<decltype(datum)>> bound{&problem_->function(), &datum};
        with_outputs<P>(bound, inputs, collect);
      } else {
        with_outputs<P>(problem_->function(), inputs, collect);
      }
    });
  }

  void gather(L* to, std::size_t first) const override {
    const std::size_t later = std::min(first + runs_ahead * Layout<T>::run, this->count - block_size<L>);
    each_source(to, [&](L* block, std::size_t size, const auto& rows) { transpose(block, size, rows, first, later); });
  }

  void gather_listed(L* to, const std::size_t* points) const override {
    each_source(to, [&](L* block, std::size_t size, const auto& rows) {
      for (std::size_t j = 0; j < size; ++j)
        gather_entry(block, j, rows, [&](std::size_t lane) { return points[lane]; });
    });
  }

  void alone(std::size_t first, std::size_t end, const Layout<T>& layout) const override {
    problem_->alone(first, end, layout);
  }

 private:
  template <class Visit> FLUXION_INLINE void each_source(L* to, const Visit& visit) const {
    if constexpr (Source::has_data) visit(to, datum_size<D>, problem_->data());
    if constexpr (!is_shared) visit(to + first_coordinate * block_registers<L>, problem_->inputs(), problem_->points());
  }

  static void add_output(const X& y, Trace<L>& trace, std::vector<Wire>& wires) {
    Circuit<L>& circuit = trace.circuit;
    const Wire value = y.primal().wire_in(trace);
    const Wire tangent = y.tangent().is_absent() ? Circuit<L>::zero : y.tangent().wire_in(trace);
    circuit.broken |= circuit.kind(value) == Gate::Kind::linear || !circuit.is_tangent(tangent);
    wires.push_back(value);
    wires.push_back(tangent);
  }

  const Source* problem_;
};

}  // namespace fluxion::FLUXION_DETAIL
