// The forms that a program takes as it is called more often: the graph as it was recorded, then sorted for the
// interpreter, then as repeated terms or as machine code for each kind of call. Each is made once the calls so far have
// cost about as much as making it does.
//
// The forms differ in their last bits. So each thread counts its own calls, and what it gets does not depend on how it
// was timed against others.
#pragma once

#include "large_function.hpp"

namespace fluxion::FLUXION_DETAIL {

// A kernel for one point, with a program's constants.
template <class T> struct PointKernel : BoundKernel<T> {
  using BoundKernel<T>::kernel, BoundKernel<T>::uniforms;

  // False if the interpreter has to do it: at a changed branch, a tie, a pole or an underflow, or with traps on.
  FLUXION_CONDUIT bool run([[maybe_unused]] const T* x, [[maybe_unused]] const T* parameters,
                           [[maybe_unused]] const std::array<T*, 3>& outputs) const {
#if FLUXION_X86
    constexpr unsigned underflow = 0x10;
    constexpr unsigned trap_masks = 0x1f80;
    const unsigned status = __builtin_ia32_stmxcsr();
    if ((status & trap_masks) != trap_masks) return false;
    const bool was_set = kernel->runs_backward && (status & underflow) != 0;
    if (was_set) __builtin_ia32_ldmxcsr(status & ~underflow);
    T check = 0;
    std::array<T, 1024> small;
    Frame<T> frame{{x, parameters, uniforms.data()}, small.data(), { outputs[0], outputs[1], outputs[2], &check }};
    kernel->memory <= small.size() ? kernel->code(&frame) : run_large(frame);
    const unsigned after = kernel->runs_backward ? __builtin_ia32_stmxcsr() : 0;
    if (was_set) __builtin_ia32_ldmxcsr(after | underflow);
    return FloatBits<T>::magnitude(check) == 0 && !frame.threw && (after & underflow) == 0;
#else
    return false;
#endif
  }

 private:
  [[gnu::noinline]] void run_large(Frame<T>& frame) const {
    const Kept<std::vector<T>, PointKernel> memory;
    if (memory->size() < kernel->memory) memory->resize(kernel->memory);
    frame.memory = memory->data();
    kernel->code(&frame);
  }
};

template <class T> class Tiers {
 public:
  const Replayable<T> recorded;    // NOLINT(*-ref-data-members)
  std::vector<std::string> names;  // Of the inputs, if they have any.

  explicit Tiers(Function<T> f) : recorded(std::move(f)) {}

  // For a call that makes this many sweeps.
  const Replayable<T>& interpreted(std::size_t sweeps = 1) const {
    if (has_passed(sorting) || count(sorting, sweeps, calls_before_sorting, [&] { sort(); })) return *sorted_;
    return recorded;
  }

  // Null until it pays, and wherever there is no machine code.
  FLUXION_CONDUIT const PointKernel<T>* compiled(int order, bool by_columns, bool at_once) const {
    const std::size_t form = by_columns ? 3 : static_cast<std::size_t>(order);
    if (state::instruction_limit.load(std::memory_order_relaxed) == InstructionSet::none) return nullptr;
    return has_passed(form) || counted_towards(form, order, by_columns, at_once) ? kernels_[form].get() : nullptr;
  }

  const LargeFunction<T>& large() const {
    std::call_once(large_is_made_, [&] { large_ = std::make_unique<LargeFunction<T>>(recorded); });
    return *large_;
  }

  // Null until it pays, and unless nearly all of a large graph is in repeated terms.
  FLUXION_CONDUIT const LargeFunction<T>* repeated(bool at_once) const {
    if (recorded.size() < fewest_nodes_in_terms || machine_code() == InstructionSet::none) return nullptr;
    if (!has_passed(splitting) && !count(splitting, 1, at_once ? 0 : calls_before_splitting, [&] { large(); }))
      return nullptr;
    return 32 * large_->terms.single_nodes < recorded.size() ? large_.get() : nullptr;
  }

 private:
  static constexpr std::size_t sorting = 4, splitting = 5, forms = 6;
  static constexpr std::size_t fewest_nodes_in_terms =
      40'000;  // Below this, straight code fits the cache and is faster.
  static constexpr std::size_t calls_before_splitting = 12;
  static constexpr std::size_t calls_before_sorting = 6;
  static constexpr std::size_t most_work = 2'000'000;  // Beyond this, code is no faster to fetch than the graph is.

  [[nodiscard]] FLUXION_CONDUIT std::uint64_t key(std::size_t form) const { return forms * serial_ + form; }
  [[nodiscard]] FLUXION_CONDUIT bool has_passed(std::size_t form) const {
    return passed[key(form) % passed.size()] == key(form);
  }

  // Adds to this thread's calls. Once there are enough, it makes the form unless another thread has, and returns true.
  template <class Make>
  [[gnu::noinline]] bool count(std::size_t form, std::size_t calls, std::size_t enough, const Make& make) const {
    static thread_local const std::uint64_t thread = ++serials;
    {
      const std::scoped_lock lock(counting_);
      if (calls_.size() > 1U << 16U) calls_.clear();  // Those of threads that have ended.
      const std::size_t so_far = calls_[forms * thread + form] += calls;
      if (so_far <= enough) return false;
    }
    const std::scoped_lock lock(making_[form]);
    if (!is_made_[form]) make();
    is_made_[form] = true;
    passed[key(form) % passed.size()] = key(form);
    return true;
  }

  [[gnu::noinline]] bool counted_towards(std::size_t form, int order, bool by_columns, bool at_once) const {
    const Job job{.target = Target::current(), .order = order, .in_lanes = false, .by_columns = by_columns};
    const std::size_t work = work_of(recorded, job);
    const bool is_possible = job.target.code != InstructionSet::none && work <= most_work;
    // In nanoseconds, roughly: what making the code takes, over what it saves in each call.
    const std::size_t enough = is_possible && !at_once ? (20'000 + 250 * work) / (40 + 3 * work) : 0;
    return count(form, 1, enough, [&] {
      auto made = std::make_unique<PointKernel<T>>();
      if (is_possible && made->bind(recorded, job, most_work) && made->kernel->code != nullptr)
        kernels_[form] = std::move(made);
    });
  }

  void sort() const {
    Function<T> f = prune(recorded, recorded.ancestors(recorded.outputs, true), first_nodes(recorded.leaves()),
                          recorded.outputs, 2048);
    f.inputs = recorded.inputs;
    f.parameters = recorded.parameters;
    sorted_ = std::make_unique<Replayable<T>>(std::move(f), true);
  }

  static inline std::atomic<std::uint64_t> serials = 0;
  static inline thread_local std::array<std::uint64_t, 256> passed{};  // The keys of the forms that this thread uses.

  std::uint64_t serial_ = ++serials;
  mutable std::mutex counting_;
  mutable std::map<std::uint64_t, std::size_t> calls_;
  mutable std::array<std::mutex, forms> making_;
  mutable std::array<bool, forms> is_made_{};
  mutable std::unique_ptr<Replayable<T>> sorted_;
  mutable std::once_flag large_is_made_;
  mutable std::unique_ptr<LargeFunction<T>> large_;
  mutable std::array<std::unique_ptr<PointKernel<T>>, 4> kernels_;
};

}  // namespace fluxion::FLUXION_DETAIL
