// Machine code and the interpreters, against the drivers.
#include <fluxion/graph.hpp>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include "support/batches.hpp"
#include "support/expressions.hpp"
#include "support/instruction_sets.hpp"

using fluxion::Fallback;
using fluxion::last_fallback;
using fluxion::record;
using test::near;
using test::random_points;

namespace {

template <class T> const void* gradient_code(const fluxion::Program<T>& program) {
  const auto* const compiled = program.tiers().compiled(1, false, true);
  return compiled == nullptr ? nullptr : compiled->kernel.get();
}

bool makes_code() { return fluxion::machine_code() != fluxion::InstructionSet::none; }

struct Root {
  static constexpr const char* name = "root";
  static double value(double x) { return x > 0 ? std::sqrt(x) : throw std::range_error("not positive"); }
  static double slope(double /*x*/, double v) { return 0.5 / v; }
};

}  // namespace

// Every step is an output and a term of the sum, so far more values are live than there are registers.
TEST_CASE_TEMPLATE("random programs give the drivers' derivatives on each back end", T, float, double) {
  const double tolerance = sizeof(T) == 4 ? 1e-3 : 1e-11;
  const auto points = random_points<T, 5>(130);
  test::on_each_back_end([&] {
    test::Random random(16);
    for (const std::size_t steps : {1U, 2U, 5U, 11U, 23U, 47U, 95U, 191U}) {
      const test::Expression f(random, 5, steps);
      const auto all = [&](const auto& x) { return f.all(x); };
      INFO(steps, " steps");
      CHECK(test::differences(fluxion::jacobian_batch(all, points), all, points, tolerance) == 0);
      const auto batch = fluxion::hessian_batch(f, points);
      CHECK(last_fallback() == Fallback::none);
      const auto program = record(f, points[0]).eager();
      const auto vector_program = record(all, points[0]).eager();
      CHECK((gradient_code(program) != nullptr) == makes_code());
      for (std::size_t p = 0; p < points.size(); p += 43) {
        const auto want = fluxion::hessian(f, points[p]);
        const auto dense = fluxion::jacobian<4>(all, std::vector(points[p].begin(), points[p].end()));
        const auto first = program.gradient(points[p]);
        const auto second = program.hessian(points[p]);
        const auto rows = vector_program.jacobian(points[p]);
        CHECK(program.value(points[p])[0] == near(want.value, tolerance, 1));
        for (std::size_t j = 0; j < 5; ++j) {
          for (const T got : {first.gradient[j], second.gradient[j], batch.gradient(p, j)})
            CHECK(got == near(want.gradient[j], tolerance, 1));
          for (std::size_t i = 0; i < 5; ++i) {
            for (const T got : {second.hessian(i, j), batch.hessian(p, i, j)})
              CHECK(got == near(want.hessian(i, j), tolerance, 1));
          }
          for (std::size_t i = 0; i < 5 + steps; ++i)
            CHECK(rows.jacobian(i, j) == near(dense.jacobian(i, j), tolerance, 1));
        }
      }
    }
  });
}

TEST_CASE("a branching program takes the same branches on each back end") {
  test::on_each_back_end([] {
    test::Random random(17);
    int replayed = 0;
    for (int trial = 0; trial < 60; ++trial) {
      const test::Expression f(random, 2, 8, test::Expression::Flow::branching);
      const auto start = f.point(random);
      const auto program = record(f, start).eager();
      const auto x = f.point(random);
      if (fluxion::detail::throws([&] { static_cast<void>(record(f, start).value(x)); })) {
        CHECK_THROWS_AS(static_cast<void>(program.gradient(x)), fluxion::BranchChanged);
      } else {
        CHECK(program.gradient(x).gradient[1] == near(fluxion::gradient(f, x).gradient[1], 1e-12, 1));
        ++replayed;
      }
    }
    CHECK((replayed > 10 && replayed < 50));
  });
}

TEST_CASE("a rule's exception reaches the caller") {
  const auto f = [](const auto& x) { return std::array{fluxion::chain(Root{}, x[0] * x[0]) * x[1]}; };
  test::on_each_back_end([&] {
    const auto program = record(f, std::array{1.0, 1.0}).eager();
    CHECK(program.gradient(std::array{-2.0, 3.0}).gradient == std::array{-3.0, 2.0});
    CHECK_THROWS_AS(static_cast<void>(program.gradient(std::array{0.0, 3.0})), std::range_error);
    auto points = random_points<double, 2>(300);
    points[200][0] = 0;
    CHECK_THROWS_AS(fluxion::jacobian_batch(f, points), std::range_error);
  });
}

TEST_CASE("programs of one shape share their code, and keep their own constants and parameters") {
  const auto scaled = [](double c) {
    return record([c](const auto& x, const auto& p) { return c * exp(p[0] * x[0]); }, std::array{1.0}, std::array{2.0})
        .eager();
  };
  const auto a = scaled(3);
  const auto b = scaled(5);
  CHECK(gradient_code(a) == gradient_code(b));
  CHECK(a.gradient(std::array{0.0}).gradient[0] == 6);
  CHECK(b.with(std::array{7}).gradient(std::array{0.0}).gradient[0] == 35);
}

TEST_CASE("threads that replay a program while its code is made get the bits that one thread gets") {
  test::Random random(18);
  const test::Expression f(random, 4, 60);
  const auto x = f.point(random);
  const auto replays = [&](const fluxion::Program<double>& program) {
    std::vector<double> slopes(400);
    for (double& slope : slopes) slope = program.gradient(x).gradient[0];
    return slopes;
  };
  const auto shared = record(f, x);
  std::array<std::vector<double>, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) threads.emplace_back([&] { result = replays(shared); });
  }
  for (const auto& result : results) CHECK(result == replays(record(f, x)));
  CHECK(results[0].back() == shared.eager().gradient(x).gradient[0]);
}

TEST_CASE("a batch says why it took points alone") {
  const auto reason = [](const auto& f, std::size_t count) {
    static_cast<void>(fluxion::gradient_batch(f, random_points<double, 1>(count)));
    return last_fallback();
  };
  const auto root = [](const auto& x) { return sqrt(x[0]); };
  CHECK(reason(root, 10) == Fallback::few_points);
  CHECK(reason(root, 300) == Fallback::not_finite);
  CHECK(reason([](const auto& x) { return x[0] * x[0].tangent(0); }, 300) == Fallback::tangent_read);
  CHECK(reason([](const std::array<fluxion::Dual<double>, 1>& x) { return x[0]; }, 300) == Fallback::number_type);
  CHECK(reason([](const auto& x) { return x[0] > 0.999 ? 2 * x[0] : x[0]; }, 10'000) == Fallback::other_path);
}

#ifdef __linux__
TEST_CASE("no memory is both writable and executable") {
  const auto program = record([](const auto& x) { return sin(x[0]); }, std::array{1.0});
  CHECK((gradient_code(program) != nullptr) == makes_code());
  std::ifstream maps("/proc/self/maps");
  REQUIRE(maps.is_open());
  for (std::string line; std::getline(maps, line);) CHECK(!line.contains(" rwx"));
}

TEST_CASE("where the system refuses executable memory, the interpreters run") {
  // The filter holds for this thread alone.
  std::jthread([] {
    std::array<sock_filter, 6> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
                                       BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
                                       BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
                                       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
    const sock_fprog rules{filter.size(), filter.data()};
    CHECK((prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &rules) == 0));
    const auto f = [](const auto& x) { return std::array{cos(x[0]) * exp(x[1]) / 7}; };
    const auto program = record(f, std::array{1.0, 1.0}).eager();
    CHECK(program.gradient(std::array{0.0, 0.0}).gradient[1] == near(1.0 / 7));
    CHECK(gradient_code(program) == nullptr);
    const auto points = random_points<double, 2>(300);
    CHECK(test::differences(fluxion::jacobian_batch(f, points), f, points) == 0);
  });
}
#endif
