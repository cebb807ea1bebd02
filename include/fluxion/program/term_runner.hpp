// Evaluates a graph group by group. Terms that repeat run in lanes, as machine code, between a gather and a scatter.
// Any other, and any that the code is unsure of, goes through the scalar interpreter.
#pragma once

#include "fluxion/backends/kernel_cache.hpp"
#include "fluxion/transforms/accumulate.hpp"
#include "queries.hpp"

namespace fluxion::FLUXION_DETAIL {

// Calls work(k) for each k below a count, perhaps on several threads.
using Sharing = std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

// The sum of a kind's outputs, each times a weight. The weights follow the parameters.
template <class T> Function<T> weighted_sum(const TermKind<T>& kind) {
  Dag<T> dag = kind.f;
  std::vector<NodeId> leaves = first_nodes(kind.operands());
  NodeId sum = no_node;
  const auto push = [&](Operation node) { return dag.nodes.push_back(node), dag.size() - 1; };
  for (std::size_t i = 0; i < kind.active; ++i) {
    leaves.push_back(push({Opcode::input, 0}));
    const NodeId term = push({Opcode::multiply, leaves.back(), kind.f.outputs[i]});
    sum = i == 0 ? term : push({Opcode::add, sum, term});
  }
  Function<T> f = prune(dag, dag.ancestors({&sum, 1}, true), leaves, {&sum, 1});
  f.inputs = kind.f.inputs;
  f.parameters = leaves.size() - f.inputs;
  return f;
}

// It holds the numbers of one call at a time.
template <class T> class TermRunner {
 public:
  std::vector<T> numbers, adjoints;
  bool special = false;  // Whether a term met a tie or a pole.
  bool extreme = false;  // Whether a term read a value so large that products across terms may underflow.

  explicit TermRunner(const TermGraph<T>& terms) : numbers(terms.start), terms_(&terms), forms_(terms.kinds.size()) {}

  // Finds the values, and for order 1 the slopes.
  void forward(int order, std::span<const T> x, std::span<const T> parameters, const Sharing& share) {
    special = extreme = false;
    std::ranges::copy(parameters, std::ranges::copy(x, numbers.begin()).out);
    for (const TermGroup& group : terms_->groups) {
      if (group.is_sum()) {
        add_up(group);
      } else {
        run(group, terms_->kinds[group.kind].pattern.slopes.empty() ? 0 : order, share);
      }
    }
  }

  // Finds the adjoints of the outputs' weighted sum.
  void backward(std::span<const T> weights) {
    adjoints.assign(terms_->values_end, T(0));
    for (std::size_t i = 0; i < weights.size(); ++i) adjoints[terms_->outputs[i]] += weights[i];
    for (const TermGroup& group : terms_->groups | std::views::reverse) {
      const Slot* const operands = terms_->operands.data() + group.operands;
      const T* const slopes = numbers.data() + group.slopes;
      if (group.is_sum()) {
        const T adjoint = adjoints[group.outputs];
        for (std::size_t k = 0; k < group.count; ++k) adjoints[operands[k]] += adjoint * slopes[k];
        continue;
      }
      const TermKind<T>& kind = terms_->kinds[group.kind];
      const auto& pairs = kind.pattern.slopes;
      for (std::size_t first = 0; first < group.count; first += group.lanes) {
        const std::size_t lanes = std::min<std::size_t>(group.lanes, group.count - first);
        for (std::size_t e = 0; e < pairs.size(); ++e) {
          const Slot* const to = operands + first * kind.operands() + std::size_t{pairs[e].second} * group.lanes;
          const T* const from =
              &adjoints[group.outputs + first * kind.f.outputs.size() + std::size_t{pairs[e].first} * group.lanes];
          const T* const slope = slopes + first * pairs.size() + e * group.lanes;
          for (std::size_t lane = 0; lane < lanes; ++lane) adjoints[to[lane]] += from[lane] * slope[lane];
        }
      }
    }
  }

  // After `backward`.
  void find_curvatures(const Sharing& share) {
    grow(terms_->curvatures_end);
    for (const TermGroup& group : terms_->groups) {
      if (!group.is_sum() && !terms_->kinds[group.kind].pattern.curvatures.empty()) run(group, 2, share);
    }
  }

  void accumulate(const Accumulation& plan) {
    grow(plan.end);
    T* const v = numbers.data();
    std::fill(v + plan.first, v + plan.end, T(0));
    for (const auto& [sum, a, b] : plan.products) v[sum] += v[a] * v[b];
  }

 private:
  static constexpr std::size_t piece = 16 * run_length;  // The terms that a thread takes at a time.

  // What is made of a kind when it is first needed. Kernels are by order, the fast one and then the careful one.
  struct Forms {
    std::array<std::optional<Replayable<T>>, 2> graphs;
    std::array<std::array<std::optional<BoundKernel<T>>, 2>, 3> kernels;
  };
  enum class Outcome : std::uint8_t { done, unsure, underflow };

  void grow(std::size_t size) {
    if (numbers.size() < size) numbers.resize(size);
  }

  void note_size(const T& value) {
    using std::abs, std::sqrt;
    static const T large = sqrt((std::numeric_limits<T>::max)()) * std::numeric_limits<T>::epsilon();
    extreme = extreme || abs(value) > large;
  }

  void add_up(const TermGroup& sum) {
    const Slot* const operands = terms_->operands.data() + sum.operands;
    const T* const coefficients = numbers.data() + sum.slopes;
    T total = coefficients[0] * numbers[operands[0]];
    for (std::size_t k = 1; k < sum.count; ++k) total += coefficients[k] * numbers[operands[k]];
    note_size(numbers[sum.outputs] = total);
  }

  const Replayable<T>& graph(NodeId kind, int order) {
    if (forms_[kind] == nullptr) forms_[kind] = std::make_unique<Forms>();
    std::optional<Replayable<T>>& known = forms_[kind]->graphs[order == 2 ? 1 : 0];
    return known ? *known : known.emplace(order == 2 ? weighted_sum(terms_->kinds[kind]) : terms_->kinds[kind].f);
  }

  // Null where there is no machine code.
  const BoundKernel<T>* kernel(NodeId index, int order, bool careful) {
    const TermKind<T>& kind = terms_->kinds[index];
    const Replayable<T>& f = graph(index, order);
    std::optional<BoundKernel<T>>& known = forms_[index]->kernels[static_cast<std::size_t>(order)][careful ? 1 : 0];
    const Job job{.target = Target::current(),
                  .order = order,
                  .careful = careful,
                  .exact = kind.is_exact,
                  .packed_outputs = order == 2 ? 1 : kind.active};
    if (job.target.code == InstructionSet::none || has_traps()) return nullptr;
    BoundKernel<T>& bound = known ? *known : known.emplace();
    if (bound.kernel == nullptr) bound.bind(f, job, std::numeric_limits<std::size_t>::max());
    return bound.kernel != nullptr && bound.kernel->code != nullptr ? &bound : nullptr;
  }

  void run(const TermGroup& group, int order, [[maybe_unused]] const Sharing& share) {
    const BoundKernel<T>* fast = nullptr;
    if constexpr (FLUXION_XBYAK && SimdElement<T>) {
      if (group.lanes > 1) fast = kernel(group.kind, order, false);
      if (fast != nullptr) run_in_lanes(group, order, *fast, share);
    }
    for (std::size_t t = 0; fast == nullptr && t < group.count; ++t) run_alone(group, t, order);
    const std::size_t outputs = terms_->kinds[group.kind].f.outputs.size();
    if (order != 1 || &group == &terms_->groups.back()) return;
    for (std::size_t k = 0; k < group.padded() * outputs; ++k) note_size(numbers[group.outputs + k]);
  }

  // What is left to do afterwards is done in order, so that neither results nor exceptions depend on the threads.
  void run_in_lanes(const TermGroup& group, int order, const BoundKernel<T>& fast, const Sharing& share) {
    checks_.resize(std::max(checks_.size(), group.padded()));
    outcomes_.resize((group.count + piece - 1) / piece);
    const auto work = [&](std::size_t k) { outcomes_[k] = run_piece(group, order, fast, k); };
    share(outcomes_.size(), std::cref(work));
    for (std::size_t k = 0; k < outcomes_.size(); ++k) {
      const BoundKernel<T>* const careful =
          outcomes_[k] == Outcome::underflow ? kernel(group.kind, order, true) : nullptr;
      const Outcome outcome = careful != nullptr ? run_piece(group, order, *careful, k) : outcomes_[k];
      for (std::size_t t = k * piece;
           outcome != Outcome::done && t < std::min<std::size_t>((k + 1) * piece, group.count); ++t) {
        if (outcome == Outcome::underflow || FloatBits<T>::magnitude(checks_[t]) != 0) run_alone(group, t, order);
      }
    }
  }

  Outcome run_piece(const TermGroup& group, int order, const BoundKernel<T>& bound, std::size_t k) {
    const TermKind<T>& kind = terms_->kinds[group.kind];
    const std::size_t gathered = kind.operands() * run_length;
    const std::size_t rows = gathered + kind.active * run_length;
    const Kept<std::vector<T>, TermRunner> memory;
    memory->resize(std::max(memory->size(), rows + bound.kernel->memory + run_length));
    void* start = memory->data();
    std::size_t room = memory->size() * sizeof(T);
    T* const x = static_cast<T*>(std::align(64, sizeof(T), start, room));
    T* const v = numbers.data();

    const UnderflowWatch watch;
    typename FloatBits<T>::Bits unsure = 0;
    for (std::size_t t = k * piece; t < std::min((k + 1) * piece, group.padded()); t += run_length) {
      const Slot* const operands = terms_->operands.data() + group.operands + t * kind.operands();
      const std::size_t outputs = group.outputs + t * kind.f.outputs.size();
      for (std::size_t i = 0; i < gathered; ++i) x[i] = v[operands[i]];
      if (order == 2) std::copy_n(&adjoints[outputs], rows - gathered, x + gathered);
      Frame<T> frame{{x, x + kind.f.inputs * run_length, bound.uniforms.data()},
                     x + rows,
                     {v + outputs, v + group.slopes + t * kind.pattern.slopes.size(),
                      order == 2 ? v + group.curvatures + t * kind.pattern.curvatures.size() : nullptr, &checks_[t]}};
      bound.kernel->code(&frame);
      if (frame.threw) std::fill_n(&checks_[t], run_length, T(1));
      for (std::size_t lane = 0; lane < run_length; ++lane) unsure |= FloatBits<T>::magnitude(checks_[t + lane]);
    }
    if (bound.kernel->runs_backward && UnderflowWatch::seen()) return Outcome::underflow;
    return unsure != 0 ? Outcome::unsure : Outcome::done;
  }

  void run_alone(const TermGroup& group, std::size_t t, int order) {
    const TermKind<T>& kind = terms_->kinds[group.kind];
    const std::size_t n = kind.f.inputs;
    const std::size_t m = kind.f.outputs.size();
    const auto output = [&](std::size_t i) { return group.outputs + group.offset(t, i, m); };
    point_.clear();
    for (std::size_t k = 0; k < kind.operands(); ++k) point_.push_back(numbers[terms_->operand(group, t, k)]);
    for (std::size_t i = 0; order == 2 && i < kind.active; ++i) point_.push_back(adjoints[output(i)]);
    const GraphAtPoint<T> at{graph(group.kind, order), std::span(point_).first(n), std::span(point_).subspan(n)};
    if (order == 0) {
      const auto replay = at.replay();
      special = special || replay.has_tie();
      for (std::size_t i = 0; i < m; ++i) numbers[output(i)] = replay.output(i);
      return;
    }
    results_.resize(std::max(results_.size(), m + m * n + n * n));
    const JacobianQuery<T> first{n, order == 1 ? m : 1, results_.data(), {results_.data() + m, n, 1}};
    const HessianQuery<T> second{first, {results_.data() + m + m * n, n, 1}};
    special |= order == 1 ? first.run(at) : second.run(at);
    for (std::size_t i = 0; order == 1 && i < m; ++i) numbers[output(i)] = results_[i];
    const auto& pairs = order == 1 ? kind.pattern.slopes : kind.pattern.curvatures;
    for (std::size_t e = 0; e < pairs.size(); ++e) {
      numbers[(order == 1 ? group.slopes : group.curvatures) + group.offset(t, e, pairs.size())] =
          (order == 1 ? first.entries : second.entries)(pairs[e].first, pairs[e].second);
    }
  }

  const TermGraph<T>* terms_;
  std::vector<std::unique_ptr<Forms>> forms_;
  std::vector<T> checks_, point_, results_;
  std::vector<Outcome> outcomes_;
};

}  // namespace fluxion::FLUXION_DETAIL
