// Work on several threads, through OpenMP. No result depends on their number.
#pragma once

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <exception>

#include "jacobian.hpp"

namespace fluxion {

/// As a last argument, asks for this many threads. The function must then be safe to call from all of them at once.
struct Threads {
  int count;
};

namespace FLUXION_DETAIL {

struct OneThread {};

inline void check_count(Threads threads) {
  if (threads.count < 1 || threads.count > 4096)
    fail<std::invalid_argument>("the number of threads must be from 1 to 4096, not ", threads.count);
}

// The settings that decide a thread's arithmetic in T: rounding, traps, and a precision that is set at run time.
template <class T> class Arithmetic {
  static constexpr bool has_precision = requires { T::thread_default_precision(); } && !FixedDigits<T>;

 public:
  // Those of this thread.
  Arithmetic() {
    std::fegetenv(&environment_);
    if constexpr (has_precision) {
      digits_ = T::thread_default_precision();
      options_ = static_cast<int>(T::thread_default_variable_precision_options());
    }
  }

  void apply() const {
    std::fesetenv(&environment_);
    if constexpr (has_precision) {
      T::thread_default_precision(digits_);
      T::thread_default_variable_precision_options(
          static_cast<decltype(T::thread_default_variable_precision_options())>(options_));
    }
  }

 private:
  std::fenv_t environment_{};
  unsigned digits_ = 0;
  int options_ = 0;
};

// For each piece k, makes a State and calls work(k, state). Then it calls finish(state), in the order of k.
template <class T, class State, class Work, class Finish>
void each_piece(OneThread /*threads*/, std::size_t count, const Work& work, const Finish& finish) {
  for (std::size_t k = 0; k < count; ++k) {
    const State state;
    work(k, state);
    finish(state);
  }
}

template <class T, class State, class Work, class Finish>
void each_piece(Threads threads, [[maybe_unused]] std::size_t count, [[maybe_unused]] const Work& work,
                [[maybe_unused]] const Finish& finish) {
  check_count(threads);
#ifdef _OPENMP
  std::exception_ptr first_error;  // That of the first piece, as from a plain loop.
  std::atomic<bool> failed = false;
  const Arithmetic<Scalar<T>> callers;
#pragma omp parallel num_threads(threads.count) if (count > 1)
  {
    const Arithmetic<Scalar<T>> own;
    callers.apply();
#pragma omp for ordered schedule(static, 1) nowait
    for (std::size_t k = 0; k < count; ++k) {
      const State state;
      std::exception_ptr error;
      try {
        if (!failed) work(k, state);
      } catch (...) {
        error = std::current_exception();
      }
#pragma omp ordered
      if (!failed) {
        first_error = error;
        failed = first_error != nullptr;
        if (!failed) finish(state);
      }
    }
    own.apply();
  }
  if (first_error) std::rethrow_exception(first_error);
#else
  static_assert(never<Work>, "fluxion: Threads needs OpenMP. Compile with -fopenmp");
#endif
}

// The same for pieces that have nothing to finish.
template <class T, class Threading, class Work>
void each_piece(Threading threads, std::size_t count, const Work& work) {
  struct None {};
  each_piece<T, None>(threads, count, [&](std::size_t k, None /*state*/) { work(k); }, [](None /*state*/) {});
}

// Sorts out the optional arguments: a result to refill, then threads. Calls fill(result, threads).
template <class Result, class Fill> Result with_options(const Fill& fill) {
  Result result;
  fill(result, OneThread{});
  return result;
}
template <class Result, class Fill> Result with_options(const Fill& fill, Threads threads) {
  Result result;
  fill(result, threads);
  return result;
}
template <class Result, class Fill> Result& with_options(const Fill& fill, std::type_identity_t<Result>& earlier) {
  fill(earlier, OneThread{});
  return earlier;
}
template <class Result, class Fill>
Result& with_options(const Fill& fill, std::type_identity_t<Result>& earlier, Threads threads) {
  fill(earlier, threads);
  return earlier;
}

// The first few columns size the result. Then each thread takes a run of the others.
template <class Driver, class F, class P, class Result>
void share_columns(F& f, const P& x, Result& result, Threads threads) {
  constexpr Memory M = Memory::fresh;
  const std::size_t size = length(x);
  constexpr std::size_t widest = Driver::X::directions;
  const std::size_t step = balanced(size, widest);
  const std::size_t rest = size == 0 ? 0 : (size - 1) / step;
  const std::size_t runs = std::min(rest, static_cast<std::size_t>(threads.count));
  Driver::template run<M, Mending::by_caller>(AllColumns<Result>{&result, 0, rest == 0 ? dynamic : step}, f, x);
  const auto run = [&](std::size_t k) {
    Driver::template run<M, Mending::by_caller>(
        AllColumns<Result>{&result, step * (1 + rest * k / runs), step * (1 + rest * (k + 1) / runs), false}, f, x);
  };
  each_piece<Element<P>>(threads, runs, run);
}

template <std::size_t Width, class Result, class F, class P>
Result columns_on_threads(F& f, const P& x, Threads threads) {
  check_count(threads);
  Result result;
  const auto shared = [&]<class Driver>(Driver /*driver*/, const auto& point, Result& into) {
    share_columns<Driver>(f, point, into, threads);
  };
  const auto in_chunks = [&]<class Driver>(Driver driver) {
    using X = typename Driver::Guarded;
    const Watch<X> watch;
    shared(driver, x, result);
    if (!watch.saw_any()) return;
    mend<X, 1>(f, saved<P, typename X::Primal>(x), result, watch.sighting(), every_input,
               [&](const auto& point, Result& beside) { shared(driver, point, beside); });
  };
  fill_columns<Width, Memory::fresh>(f, x, result, in_chunks, shared);
  return result;
}

}  // namespace FLUXION_DETAIL

namespace drivers {

/// The forward chunks of one large gradient, on several threads. The tape needs only one.
template <std::size_t Width = automatic, class F, Point P>
[[nodiscard]] auto gradient(F&& f, const P& x, Threads threads) {
  return detail::columns_on_threads<Width, detail::GradientFor<Width, F, P>>(f, x, threads);
}

template <std::size_t Width = automatic, class F, Point P>
[[nodiscard]] auto jacobian(F&& f, const P& x, Threads threads) {
  return detail::columns_on_threads<Width, detail::JacobianFor<Width, F, P>>(f, x, threads);
}

}  // namespace drivers
}  // namespace fluxion
