// Debian builds ADOL-C without ColPack, and so without sparse Jacobians.
#include <adolc/adolc.h>

#include "../large.hpp"

namespace {

constexpr short tape = 1;

template <class F> void record(F f, const std::vector<double>& x) {
  const auto room = static_cast<unsigned>(64 * x.size());  // For the whole tape, so that none goes to disk.
  trace_on(tape, 0, room, 3 * room, room, room);
  {
    std::vector<adouble> inputs(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) inputs[i] <<= x[i];
    double value = 0;
    f(inputs) >>= value;
  }
  trace_off();
}

template <class F> bench::Work reverse_work(F f, std::size_t size) {
  record(f, bench::random_numbers(size));
  return bench::gradient_work(size, static_cast<double>(size),
                              [](const std::vector<double>& x, std::vector<double>& slopes) {
                                gradient(tape, static_cast<int>(x.size()), x.data(), slopes.data());
                              });
}

const bench::Entries entries([] {
  bench::each_reverse_problem([](auto f, std::size_t size, const std::string& row) {
    bench::enter({bench::reverse, row, "ADOL-C", [=] { return reverse_work(f, size); }});
  });
});

}  // namespace
