// Runs a kernel on a run of points where there is no machine code. Each instruction goes over whole rows, which share
// the cost of choosing it.
#pragma once

#include "kernel.hpp"
#include "xsimd_functions.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T, class Arch = NativeArch> class LaneInterpreter {
  using B = xsimd::batch<T, Arch>;
  using enum Opcode;

 public:
  [[gnu::noinline, gnu::flatten]] static void run(const Kernel<T>& kernel, Frame<T>& frame) {
    for (const Stage<T>& stage : kernel.stages) {
      for (NodeId i = stage.first; i < stage.end; ++i) LaneInterpreter(kernel, frame, i).execute();
      for (const CallGroup<T>& group : stage.calls) CallGroup<T>::on_lanes(&group, &frame);
    }
  }

 private:
  LaneInterpreter(const Kernel<T>& kernel, Frame<T>& frame, NodeId i) : kernel_(&kernel), frame_(&frame), id_(i) {}

  void execute() const {
    const Operation& node = kernel_->schedule.body.nodes[id_];
    const B sign(-T(0));
    const B ones(frame_->sources[Location::uniforms][Schedule<T>::all_bits]);
    const auto mask = [&](const auto& holds) { return xsimd::select(holds, ones, B(0)); };
    switch (node.opcode) {
      case negate:
        return map<1>([&](B x) { return x ^ sign; });
      case store:
        return map<1>([](B x) { return x; });
      case negation:
        return map<1>([&](B x) { return x ^ ones; });
      case add:
        return map<2>(std::plus<B>());
      case subtract:
        return map<2>(std::minus<B>());
      case multiply:
        return map<2>(std::multiplies<B>());
      case divide:
        return map<2>(std::divides<B>());
      case less:
        return map<2>([&](B x, B y) { return mask(x < y); });
      case less_or_equal:
        return map<2>([&](B x, B y) { return mask(x <= y); });
      case equal:
        return map<2>([&](B x, B y) { return mask(x == y); });
      case both:
        return map<2>(std::bit_and<B>());
      case either:
        return map<2>(std::bit_or<B>());
      case select:
        return map<3>([](B condition, B x, B y) { return ((x ^ y) & condition) ^ y; });
      case multiply_add:
        return map<3>([](B x, B y, B z) { return x * y + z; });
      case multiply_subtract:
        return map<3>([](B x, B y, B z) { return x * y - z; });
      case subtract_product:
        return map<3>([](B x, B y, B z) { return z - x * y; });
      case call:
        break;
      default:
        return;
    }
    // xsimd's rounding loses the sign of a zero, and may convert to an integer.
    const auto rounded = [&](const auto& round) {
      map<1>([&](B x) {
        const auto has_fraction = xsimd::abs(x) < B(1 / std::numeric_limits<T>::epsilon());
        return xsimd::select(has_fraction, round(xsimd::select(has_fraction, x, B(0))) | (x & sign), x);
      });
    };
    switch (kernel_->schedule.body.callee(node).intrinsic) {
      case Intrinsic::abs:
        return map<1>([&](B x) { return x ^ (x & sign); });
      case Intrinsic::sign:
        return map<1>([&](B x) { return (x & sign) | B(1); });
      case Intrinsic::sqrt:
        return map<1>([](B x) { return xsimd::sqrt(x); });
      case Intrinsic::floor:
        return rounded([](B x) { return xsimd::floor(x); });
      case Intrinsic::ceil:
        return rounded([](B x) { return xsimd::ceil(x); });
      default:
        return rounded([](B x) { return xsimd::trunc(x); });
    }
  }

  template <std::size_t Count, class F> void map(const F& f) const {
    const Dag<T>& body = kernel_->schedule.body;
    const Operation& node = body.nodes[id_];
    const auto [array, index] = OutputPlace::of(node);
    T* const to = node.opcode == store ? frame_->outputs[array] + index * run_length
                                       : frame_->memory + kernel_->locations[id_].row * run_length;
    // Each operand becomes a function from a lane to the vector there, so that the loop has no choice left to make.
    const auto with_operands = [&](const auto& self, const auto&... read) -> void {
      constexpr std::size_t k = sizeof...(read);
      if constexpr (k == Count) {
        for (std::size_t lane = 0; lane < run_length; lane += B::size) f(read(lane)...).store_unaligned(to + lane);
      } else {
        const NodeId own = k == 0 ? node.a : node.b;
        const Location location = kernel_->locations[has_list(node.opcode) ? body.lists[node.a + k] : own];
        const T* const row = frame_->at(location, run_length);
        if (location.base == Location::uniforms)
          return self(self, read..., [x = B(*row)](std::size_t /*lane*/) { return x; });
        self(self, read..., [row](std::size_t lane) { return B::load_unaligned(row + lane); });
      }
    };
    with_operands(with_operands);
  }

  const Kernel<T>* kernel_;
  Frame<T>* frame_;
  NodeId id_;
};

}  // namespace fluxion::FLUXION_DETAIL
