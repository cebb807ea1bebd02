#include "../hessian.hpp"
#include "sacado.hpp"

namespace {

template <template <class, int> class Fad, class Kernel>
[[gnu::flatten]] auto nested(const std::array<double, Kernel::inputs>& x) {
  constexpr int n = Kernel::inputs;
  using Inner = Fad<double, n>;
  using Outer = Fad<Inner, n>;
  const Outer y = [&]<int... I>(std::integer_sequence<int, I...>) {
    return bench::Objective<Kernel>{}(std::array<Outer, n>{Outer(n, I, Inner(n, I, x[I]))...});
  }(std::make_integer_sequence<int, n>{});

  std::array<std::array<double, n + 1>, n> rows;
  for (std::size_t i = 0; i < x.size(); ++i) {
    const Inner& slope = y.fastAccessDx(static_cast<int>(i));
    rows[i][0] = slope.val();
    for (std::size_t j = 0; j < x.size(); ++j) rows[i][j + 1] = slope.fastAccessDx(static_cast<int>(j));
  }
  return rows;
}

template <template <class, int> class Fad> void enter(const char* name) {
  kernels::each_straight([&]<class Kernel>(Kernel) {
    for (const bench::Table* table : {&bench::one_hessian, &bench::program_hessian}) {
      bench::enter({*table, Kernel::name, name,
                    [] { return bench::point_by_point<Kernel::inputs>(nested<Fad, Kernel>, bench::list_rows); }});
    }
  });
  kernels::each_with_branching([&]<class Kernel>(Kernel) {
    bench::enter({bench::many_hessians, Kernel::name, name,
                  [] { return bench::looped<Kernel>(1024, nested<Fad, Kernel>, bench::list_rows); }});
  });
}

const bench::Entries hessians([] {
  enter<Sacado::Fad::SFad>(bench::SacadoClassic::name);
  enter<Sacado::Fad::Exp::SFad>(bench::SacadoExp::name);
});

}  // namespace
