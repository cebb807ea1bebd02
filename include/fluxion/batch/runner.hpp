// Runs a kernel on runs of points, as machine code or through the interpreter.
#pragma once

#include "fluxion/backends/kernel_cache.hpp"
#include "fluxion/backends/lane_interpreter.hpp"
#include "workload.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> class Runner {
 public:
  explicit Runner(const Workload<T>& work) : work_(&work) {
    grow(memory_->rows, (work.inputs + work.parameters) * run_length);
  }

  // To be filled before a run.
  [[nodiscard]] T* rows() const { return memory_->rows.data(); }

  // For results that cannot go straight to their place.
  [[nodiscard]] Destination<T> scratch() const {
    const std::size_t values = work_->outputs * run_length;
    grow(memory_->results, values * (1 + work_->inputs));
    return {memory_->results.data(),
            run_length,
            {memory_->results.data() + values, work_->inputs * run_length, run_length}};
  }

  // Returns whether every point is done.
  bool run(const BoundKernel<T>& bound, const Destination<T>& to) {
    const Kernel<T>& kernel = *bound.kernel;
    grow(memory_->numbers, kernel.memory);
    Frame<T> frame{{rows(), rows() + work_->inputs * run_length, bound.uniforms.data()},
                   memory_->numbers.data(),
                   {to.values, to.slopes.data, to.curvatures, checks_.data()}};
    kernel.code != nullptr ? kernel.code(&frame) : LaneInterpreter<T>::run(kernel, frame);
    if (frame.threw) checks_.fill(1);  // Taken alone, the points throw in their order.
    typename FloatBits<T>::Bits any = 0;
    for (const T check : checks_) any |= std::bit_cast<decltype(any)>(check);
    return any << 1U == 0;
  }

  // Why a point of the last run is not done.
  [[nodiscard]] Fallback failure(std::size_t lane) const {
    if (nan_bits(checks_[lane])) return Fallback::not_finite;
    return FloatBits<T>::magnitude(checks_[lane]) != 0 ? Fallback::other_path : Fallback::none;
  }

 private:
  struct Memory {
    AlignedVector<T> rows, numbers, results;
  };

  static void grow(AlignedVector<T>& numbers, std::size_t size) {
    if (numbers.size() < size) numbers.resize(size);
  }

  alignas(64) std::array<T, run_length> checks_;
  const Workload<T>* work_;
  Kept<Memory> memory_;
};

}  // namespace fluxion::FLUXION_DETAIL
