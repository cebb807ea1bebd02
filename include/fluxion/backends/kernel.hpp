// A kernel is a recorded function with its derivatives, ready to run without branches: on a run of points in lanes, or
// as machine code at one point. This file takes a graph through the transformations that make one.
#pragma once

#include "calls.hpp"
#include "fluxion/transforms/differentiate.hpp"
#include "fluxion/transforms/merge_paths.hpp"
#include "fluxion/transforms/small_pattern.hpp"
#if FLUXION_XBYAK
#include "x86/generator.hpp"
#endif

namespace fluxion::FLUXION_DETAIL {

struct Job {
  Target target;
  int order = 1;
  bool in_lanes = true;
  bool careful = false;         // In forward mode, and with the rules' branches for extreme arguments.
  bool uniform_inputs = false;  // The inputs are the first constants, and only the parameters vary.
  bool by_columns = false;      // How the Jacobian is stored.
  bool exact = false;           // The values round as plain C++ does.
  // If it is not 0, only the derivatives in the SmallPattern of so many outputs are stored, and for order 2 only the
  // curvatures.
  std::size_t packed_outputs = 0;

  friend bool operator==(const Job&, const Job&) = default;
};

// About how many operations the job's derivatives take, which is also what making them costs.
template <class T> std::size_t work_of(const Function<T>& f, const Job& job) {
  const std::size_t outputs = f.outputs.size() / f.paths();
  const std::size_t sweeps = job.careful ? f.inputs : std::min(f.inputs, outputs);
  const std::size_t first = job.order == 0 ? 1 : sweeps;
  return std::max((f.size() - f.inputs - f.parameters) * first, job.order == 0 ? 0 : f.inputs * outputs) *
         (job.order == 2 ? f.inputs : 1);
}

template <class T> class Kernel {
 public:
  Schedule<T> schedule;  // With machine code, only its prologue and its callees are kept.
  std::vector<Location> locations;
  std::vector<Stage<T>> stages;
  void (*code)(Frame<T>*) = nullptr;
  std::size_t memory = 0;  // In numbers.
  std::size_t instructions = 0, bytes = 0;
  bool runs_backward = false;  // An adjoint can underflow where no tangent would, as in 1 / (1 + exp(400)).

  [[gnu::noinline]] Kernel(const Function<T>& f, const Job& job) {
    derive(f, job);
    Dag<T>& body = schedule.body;
    instructions = body.size();
    bytes = sizeof(Kernel) + instructions * 32 + schedule.prologue.size() * sizeof(Operation);
    if (job.target.code != InstructionSet::none) throws([&] { generate(f, job); });
    if (code == nullptr && job.in_lanes) {
      stages = find_stages(body, job.target.vector_bytes);
      memory = assign_locations(body, f.inputs, Flags(body.size(), true), locations) * run_length;
      locate_calls<T>(body, locations, stages);
    } else {
      body = {{}, {}, {}, std::move(body.callees)};
    }
  }

  // Runs the prologue. The constants are those of a function of the shape that this kernel was made for.
  void find_uniforms(std::span<const T> constants, std::vector<T>& uniforms) const {
    const Dag<T>& prologue = schedule.prologue;
    uniforms.resize(prologue.size());
    for (NodeId i = 0; i < prologue.size(); ++i) {
      const Operation& node = prologue.nodes[i];
      const std::span<const T> table = node.opcode == Opcode::uniform ? constants : prologue.constants;
      uniforms[i] = is_leaf(node.opcode) ? table[node.a] : prologue.evaluate(node, uniforms.data());
    }
    for (NodeId i = 0; i < prologue.size(); ++i) {
      if (is_condition(prologue.nodes[i].opcode) && uniforms[i] != 0) std::memset(&uniforms[i], 0xff, sizeof(T));
    }
  }

 private:
  void derive(const Function<T>& f, const Job& job) {
    Derivation<T> graph;
    Simplifier<T> make(graph, job.careful ? Style::kernel : Style::speculative, f.size());
    Linearization<T> linear(make, job.order == 2);
    const Exact least = job.in_lanes ? Exact::jumps : Exact::comparisons;
    const MergedPaths<T> merged(f, linear, job.uniform_inputs, job.exact ? Exact::everything : least);
    Differentiator<T> differentiator(linear);
    std::array<std::vector<NodeId>, 3> outputs{merged.outputs};
    if (job.order > 0) {
      runs_backward = !job.careful && differentiator.cheaper_mode(outputs[0], merged.inputs) == Mode::reverse;
      outputs[1] = differentiator.jacobian(outputs[0], merged.inputs, runs_backward ? Mode::reverse : Mode::forward);
    }
    if (job.order > 1) mirror(outputs[2] = differentiator.jacobian(outputs[1], merged.inputs, Mode::forward), f.inputs);
    if (job.by_columns) {
      const std::vector<NodeId> by_rows = outputs[1];
      for (std::size_t k = 0; k < by_rows.size(); ++k)
        outputs[1][k % f.inputs * outputs[0].size() + k / f.inputs] = by_rows[k];
    }
    if (job.packed_outputs > 0 && job.order > 0) pack(f, job, outputs);
    schedule = std::move(Scheduler<T>(graph, outputs, merged.holds).result);
  }

  static void pack(const Function<T>& f, const Job& job, std::array<std::vector<NodeId>, 3>& outputs) {
    const SmallPattern pattern(f, job.packed_outputs);
    const auto order = static_cast<std::size_t>(job.order);
    std::vector<NodeId> packed;
    for (const auto& [i, j] : order == 1 ? pattern.slopes : pattern.curvatures)
      packed.push_back(outputs[order][i * f.inputs + j]);
    if (order == 2) outputs = {};
    outputs[order] = std::move(packed);
  }

  void generate([[maybe_unused]] const Function<T>& f, [[maybe_unused]] const Job& job) {
#if FLUXION_XBYAK
    using Generator = x86::Generator<T>;
    const Dag<T>& body = schedule.body;
    stages = find_stages(body, job.target.vector_bytes);
    const auto assembler =
        std::make_shared<x86::Assembler<T>>(Generator::most_bytes(body), job.target.code, job.in_lanes);
    memory = Generator(*assembler, body, f.inputs, stages).write() / sizeof(T);
    if (!assembler->seal()) return;
    owner_ = assembler;
    bytes += 8192;
    code = reinterpret_cast<void (*)(Frame<T>*)>(assembler->template getCode<std::uint8_t*>() + Generator::entry);
#endif
  }

  std::shared_ptr<void> owner_;  // Of the code.
};

}  // namespace fluxion::FLUXION_DETAIL
