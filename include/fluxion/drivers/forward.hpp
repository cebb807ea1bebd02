// Chooses the number type for a driver, and runs the driver's job with it.
#pragma once

#include "agreement.hpp"
#include "aliasing.hpp"
#include "flatten.hpp"
#include "fluxion/numbers/seldom.hpp"
#include "level.hpp"
#include "special_points.hpp"

namespace fluxion::FLUXION_DETAIL {

// An alias, because nvcc takes no constrained template as a template argument.
template <class T, std::size_t N, class Tag> using Duals = Dual<T, N, Tag>;

template <class F, class T, std::size_t N, template <class, std::size_t, class> class Family = Duals> struct NumberFor {
  using type = Family<T, N, Level<std::decay_t<F>>>;
};
template <Concrete F, class T, std::size_t N, template <class, std::size_t, class> class Family>
struct NumberFor<F, T, N, Family> {
  using type = ConcreteNumber<F>;
  static_assert(Algebra<type>::order == Algebra<Family<T, N, void>>::order,
                "fluxion: this driver needs another number type than the function's. Make the function generic: give "
                "it `const auto&` parameters");
};

// A function of one dual type could capture a variable that the user seeded, whose tangent would pass for ours.
// So it is first called on constants. Returns the checksum of that call.
template <class X, Memory M, class F, class P> auto refuse_captured_tangents(F& f, const P& x) {
  const Unnoted<X> unnoted;
  const auto check = [](const auto& outputs) {
    for (const auto& output : outputs) {
      each_derivative(as_output<X>(output), [](const auto& tangent) {
        if (is_zero(tangent)) return;
        fail<std::logic_error>(
            "the function uses a variable of its own number type that already has a tangent, which would be confused "
            "with the driver's. Make the function a generic lambda, and give it its point in that variable's type");
      });
    }
    return Checksum<typename X::Primal>(outputs);
  };
  return with_inputs<X, P, M>(
      length(x), [&](std::size_t i) { return as_input<X>(at(x, i)); },
      [&](const auto& inputs) { return with_outputs<P>(f, inputs, check); });
}

// Runs a job after an earlier call of the function. If the values differ, another number type may only have rounded
// them differently. One more run, with the same type, settles that.
template <class X, Memory M, class Job, class F, class P>
void run_after(const Checksum<typename X::Primal>& earlier, const Job& job, F& f, const P& x) {
  using T = typename X::Primal;
  std::vector<T> values;
  for (const bool confirming : {false, true}) {
    job.template run<X, M>(f, x);
    if (confirming) break;
    if (earlier.matches(Checksum<T>(job.values()))) return;
    values.assign(job.values().begin(), job.values().end());
  }
  check_same_outputs(values.size(), job.values().size());
  Agreement<T> agreement;
  for (std::size_t i = 0; i < values.size(); ++i) agreement.compare(i, values[i], job.values()[i]);
  agreement.close(0, [](std::size_t /*i*/, std::size_t /*j*/) { return 0; });
}

// Mends the result of a job, with samples from the same job on the guarded numbers X.
template <class X, Memory M, class Job, class F, class P, class T>
[[gnu::cold, gnu::noinline]] void mend_job(const Job& job, F& f, const SavedPoint<P, T>& x, const Sighting& first) {
  auto again = job.repeatable();
  mend<X, Algebra<X>::order>(
      f, x, *job.result, first, [&](std::size_t j) { return again.moves(j); },
      [&](const SavedPoint<P, T>& point, auto& beside) {
        again.result = &beside;
        again.template run<X, M>(f, point);
      });
}

// Whether a run mends a special point itself, or is a part of a larger one that does.
enum class Mending : unsigned char { here, by_caller };

// What follows an optimistic run that gave a NaN or met a special point. `x` is a P, or a copy of one.
template <class X, class P, Memory M, Mending Who, class Job, class F, class Point>
[[gnu::cold, gnu::noinline]] void finish_with_guard(Job job, F& f, const Point& x, bool gave_nan) {
  const Claim<X> claim;
  [[maybe_unused]] const std::conditional_t<Who == Mending::here, Watch<X>, Flat> watch{};
  Watch<X>::pass_on_quick_notes();
  if (gave_nan) run_after<X, M>(Checksum<typename X::Primal>(job.values()), job, f, x);
  if constexpr (Who == Mending::here) {
    if (watch.saw_any()) mend_job<X, M>(job, f, saved<P, typename X::Primal>(x), watch.sighting());
  }
}

// `job.run<X>` fills the result, and says whether it may hold a NaN that a guard would have prevented.
template <class X, Memory M, class Job, class F, class P>
FLUXION_CONDUIT bool needs_guard(const Job& job, F& f, const P& x) {
  // With more directions than these, most tangents are zero, and folding them away gains up to four times.
  constexpr bool whole = is_small<P> && X::directions > 8 && Algebra<X>::order == 1;
  return flattened<whole>(
      f, [&](const auto& function) FLUXION_CONDUIT_LAMBDA { return job.template run<X, M>(function, x); });
}

// `point` is x as it was before the result was filled.
template <class X, class Guarded, class P, Memory M, Mending Who, class Job, class F, class Given, class Point>
FLUXION_CONDUIT void run_optimistically(const Job& job, F& f, const Given& x, const Point& point) {
  const Claim<QuickKey<X>> claim;
  const bool gave_nan = needs_guard<X, M>(job, f, x);
  if (gave_nan || Watch<X>::has_quick_notes()) [[unlikely]]
    finish_with_guard<Guarded, P, M, Who>(job, f, point, gave_nan);
}

// Differentiation of F at a P of T, N directions at a time. `OnePass` says that N directions are all there are.
template <class F, class T, class P, std::size_t N, bool OnePass,
          template <class, std::size_t, class> class Family = Duals, std::size_t Narrowest = 1>
struct Forward {
  static constexpr bool optimistic = !Concrete<F> && std::floating_point<T> && is_small<P> && OnePass;

  using X = std::conditional_t<optimistic, Family<T, N, Optimistic<Level<std::decay_t<F>>>>,
                               typename NumberFor<F, T, N, Family>::type>;
  using Primal = typename X::Primal;
  using Output = OutputOf<X, P, F>;
  using Results = ResultsFor<P, Output>;

  // A special point takes many runs on these, so they are wide enough to need few passes.
  static constexpr std::size_t guarded_width = Algebra<X>::order > 1 || N == 1
                                                   ? N
                                                   : std::clamp<std::size_t>(std::bit_ceil(N), 4, 8);
  using Guarded = std::conditional_t<optimistic, Family<T, guarded_width, Seldom<Level<std::decay_t<F>>>>, X>;

  // The point is a P, or a copy of one.
  template <Memory M, Mending Who = Mending::here, class Job, class Point>
  FLUXION_CONDUIT static void run(const Job& job, F& f, const Point& x) {
    [[maybe_unused]] const std::conditional_t<optimistic, Flat,
                                              Claim<typename NumberFor<F, T, Narrowest, Family>::type>> claim{};
    if constexpr (Plain<Output> && !optimistic) {
      const Unnoted<X> unnoted;  // A plain result has no derivative to mend.
      run_guarded<M>(job, f, x);
    } else if constexpr (optimistic) {
      run_optimistically<X, Guarded, P, M, Who>(job, f, x, preserved<M, Kind<P>::extent>(x));
    } else if constexpr (Who == Mending::by_caller || !Watchable<X>) {
      run_guarded<M>(job, f, x);
    } else {
      const Rescued<M, P, Primal> point(x, *job.result);
      if constexpr (Concrete<F>) Watch<X>::forget_foreign();
      const Watch<X> watch;
      run_guarded<M>(job, f, x);
      if (watch.saw_any()) [[unlikely]]
        mend_job<X, M>(job, f, point.get(x), watch.sighting());
    }
  }

 private:
  template <Memory M, class Job, class Point>
  FLUXION_CONDUIT static void run_guarded(const Job& job, F& f, const Point& x) {
    if constexpr (Concrete<F>) {
      run_after<X, M>(refuse_captured_tangents<X, M>(f, x), job, f, x);
    } else {
      job.template run<X, M>(f, x);
    }
  }
};

// Calls `store(i, y)` on each output. For optimistic duals, says whether a tangent is NaN.
template <class X, class Outputs, class Store>
FLUXION_CONDUIT bool each_output(const Outputs& outputs, const Store& store) {
  auto sum = Algebra<X>::Tangents::zero();
  each_index<Kind<Outputs>::extent>(length(outputs), [&](std::size_t i) FLUXION_CONDUIT_LAMBDA {
    const X& y = as_output<X>(at(outputs, i));
    if constexpr (Algebra<X>::optimistic) sum = sum + Algebra<X>::tangents(y);
    store(i, y);
  });
  if constexpr (Algebra<X>::optimistic) return nan_bits(sum.total());
  return false;
}

}  // namespace fluxion::FLUXION_DETAIL
