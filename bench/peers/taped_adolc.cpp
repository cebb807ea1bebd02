// Debian builds ADOL-C without ColPack, and so without sparse Jacobians.
#include <adolc/adolc.h>

#include "../large.hpp"

namespace {

template <class F> bench::Work reverse_work(F f, std::size_t size) {
  constexpr short tape = 1;
  const auto room = static_cast<unsigned>(64 * size);  // For the whole tape, so that none goes to disk.
  trace_on(tape, 0, room, 3 * room, room, room);
  {
    const std::vector<double> x = bench::random_numbers(size);
    std::vector<adouble> inputs(size);
    for (std::size_t i = 0; i < size; ++i) inputs[i] <<= x[i];
    double value = 0;
    f(inputs) >>= value;
  }
  trace_off();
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
