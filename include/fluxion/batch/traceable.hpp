// A problem as a Workload.
#pragma once

#include "problem.hpp"
#include "transpose.hpp"
#include "workload.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class Source, int Order> class Traceable final : public Workload<typename Source::T> {
  using T = typename Source::T;
  using P = typename Source::P;
  using D = typename Source::D;
  using X = Dual<T, 1, OnGraph<Order>>;

 public:
  explicit Traceable(const Source& problem) : problem_(&problem) {
    this->count = problem.count();
    this->inputs = problem.inputs();
    this->outputs = problem.outputs();
    this->parameters = datum_size<D>;
    this->job.order = Order;
    this->job.uniform_inputs = Source::is_shared;
  }

  void read(std::size_t p, T* to) const override {
    each_source([&](std::size_t first, std::size_t size, const auto& rows) {
      for (std::size_t j = 0; j < size; ++j) to[first + j] = static_cast<T>(entry_of(rows[p], j));
    });
    for (std::size_t j = 0; Source::is_shared && j < this->inputs; ++j)
      to[j] = static_cast<T>(entry_of(problem_->points()[p], j));
  }

  void trace(Recording<T>& graph) const override {
    const auto node = [&](std::size_t i) { return X(graph, static_cast<NodeId>(i)); };
    const auto collect = [&](const auto& results) {
      problem_->check_outputs(length(results));
      for (const auto& result : results) graph.outputs.push_back(as_output<X>(result).id_in(graph));
    };
    with_inputs<X, P, Memory::kept>(this->inputs, node, [&](const auto& point) {
      if constexpr (Source::has_data) {
        const auto datum = lifted_datum<X, D>([&](std::size_t i) { return node(this->inputs + i); });
        const WithDatum<typename Source::Callable, std::remove_const_t<decltype(datum)>> bound{&problem_->function(),
                                                                                               &datum};
        with_outputs<P>(bound, point, collect);
      } else {
        with_outputs<P>(problem_->function(), point, collect);
      }
    });
  }

  void gather(T* to, std::size_t first) const override {
    const std::size_t later = std::min(first + 2 * run_length, this->count - run_length);
    each_source([&](std::size_t row, std::size_t size, const auto& rows) {
      transpose(to + row * run_length, size, rows, first, later, this->job.target.vector_bytes);
    });
  }

  void gather_listed(T* to, const std::size_t* points) const override {
    each_source([&](std::size_t row, std::size_t size, const auto& rows) {
      gather_entries(to + row * run_length, size, rows, [&](std::size_t lane) { return points[lane]; });
    });
  }

  void alone(std::size_t first, std::size_t end, const Layout<T>& layout) const override {
    problem_->template alone<Order>(first, end, layout);
  }

 private:
  // Calls visit(first row, rows, containers) for what differs from point to point.
  template <class Visit> FLUXION_INLINE void each_source(const Visit& visit) const {
    if constexpr (!Source::is_shared) visit(0, problem_->inputs(), problem_->points());
    if constexpr (Source::has_data) visit(problem_->inputs(), datum_size<D>, problem_->data());
  }

  const Source* problem_;
};

}  // namespace fluxion::FLUXION_DETAIL
