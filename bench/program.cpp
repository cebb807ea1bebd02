// Recorded programs of small kernels, one point at a time.
#include <fluxion/graph.hpp>

#include "back_ends.hpp"
#include "emitted_kernels.hpp"
#include "hessian.hpp"

namespace {

using bench::on_instructions;
using fluxion::InstructionSet;

template <class Kernel> using Point = std::array<double, Kernel::inputs>;

template <class Kernel> Point<Kernel> some_point() { return bench::random_points<Kernel::inputs>(1)[0]; }

// Refills one result at point after point.
template <class Kernel, class Result, class Refill, class List>
bench::Work refilled(const Refill& refill, const List& list) {
  const auto result = std::make_shared<Result>();
  return bench::point_by_point<Kernel::inputs>([=](const Point<Kernel>& x) { return &refill(x, *result); },
                                               [=](const Result* last, auto& all) { list(*last, all); });
}

template <class Kernel> bench::Work jacobians() {
  const auto program = fluxion::record(Kernel{}, some_point<Kernel>()).eager();
  return refilled<Kernel, decltype(program.jacobian(Point<Kernel>{}))>(
      [program](const auto& x, auto& result) -> auto& { return program.jacobian(x, result); }, bench::list_jacobian);
}

template <class Kernel> bench::Work hessians() {
  const auto program = fluxion::record(bench::Objective<Kernel>{}, some_point<Kernel>()).eager();
  return refilled<Kernel, decltype(program.hessian(Point<Kernel>{}))>(
      [program](const auto& x, auto& result) -> auto& { return program.hessian(x, result); }, bench::list_hessian);
}

template <class Kernel> bench::Work first_jacobian() {
  const auto run = [x = some_point<Kernel>()] {
    bench::forget_kernels();
    benchmark::DoNotOptimize(fluxion::record(Kernel{}, x).eager().jacobian(x));
  };
  return {run, nullptr};
}

template <class Kernel> bench::Work emitted(std::size_t index) {
  const auto compute = [function = emitted_kernels[index]](const auto& x) {
    fluxion::JacobianResult<std::array<double, Kernel::outputs>,
                            fluxion::Matrix<double, Kernel::outputs, Kernel::inputs>>
        result;
    function(x.data(), result.value.data(), result.jacobian.data());
    return result;
  };
  return bench::point_by_point<Kernel::inputs>(compute, bench::list_jacobian);
}

double calls_to_break_even(const bench::Times& times) {
  return times.at("fluxion") / (times.at("(interpreted)") - times.at("(machine code)"));
}

const bench::Entries entries([] {
  const bench::Table making{"Recording a kernel, making its code and a first Jacobian, ns",
                            10,
                            1e-9,
                            {"calls to repay", calls_to_break_even}};
  std::size_t index = 0;
  kernels::each_straight([&]<class Kernel>(Kernel) {
    bench::enter({bench::program_jacobian, Kernel::name, "fluxion", jacobians<Kernel>});
    bench::enter({bench::program_jacobian, Kernel::name, "(emitted)", [k = index++] { return emitted<Kernel>(k); }});
    bench::enter({bench::program_hessian, Kernel::name, "fluxion", hessians<Kernel>});
    bench::enter({making, Kernel::name, "fluxion", first_jacobian<Kernel>});
    bench::enter({making, Kernel::name, "(interpreted)",
                  [] { return on_instructions(InstructionSet::none, jacobians<Kernel>()); }});
    bench::enter({making, Kernel::name, "(machine code)", jacobians<Kernel>});
  });
});

}  // namespace
