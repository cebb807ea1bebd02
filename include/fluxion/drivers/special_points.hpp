// Mends a driver's result at a special point: one where a comparison tied or a rule met its pole. This file only turns
// the function and the result into plain numbers. neighbourhood.hpp and limit.hpp do the work, once for all drivers.
#pragma once

#include <cerrno>
#include <cfenv>

#include "arguments.hpp"
#include "fluxion/core/fallback.hpp"
#include "fluxion/numbers/planes.hpp"
#include "level.hpp"
#include "neighbourhood.hpp"
#include "results.hpp"

namespace fluxion::FLUXION_DETAIL {

// Calls beside the point are not the caller's, so they must not trap or leave a trace.
class Discreet {
 public:
  Discreet() { std::feholdexcept(&environment_); }
  ~Discreet() {
    std::fesetenv(&environment_);
    state::latest_fallback = fallback_;
    errno = error_;
  }
  Discreet(const Discreet&) = delete;
  Discreet& operator=(const Discreet&) = delete;

 private:
  std::fenv_t environment_{};
  Fallback fallback_ = state::latest_fallback;
  int error_ = errno;
};

inline bool finishes(FunctionRef<void()> call) {
#ifdef __cpp_exceptions
  try {
    call();
  } catch (...) {
    return false;
  }
#else
  call();
#endif
  return true;
}

// A result at a point, in plain numbers.
template <class S> struct FlatResult {
  std::vector<S> x;
  std::vector<bool> moves;  // For each input, whether the result has derivatives in it.
  std::vector<S> entries;
  std::vector<Role> roles;
};

// `first` is what the call at the point saw. lay_out() fills the entries and roles, unless the point is harmless.
template <class S>
[[gnu::cold, gnu::noinline]] void mend_flat(
    FlatResult<S>& flat, FunctionRef<void()> lay_out, const Sighting& first, int order, int surveyed_order,
    Surveyor<S> survey, FunctionRef<std::optional<Sighting>(std::span<const S>, std::vector<S>&)> sample) {
  const Discreet discreet;
  Neighbourhood<S> around(flat.x, flat.moves, order, survey);
  if (around.is_harmless(first, surveyed_order)) return;

  lay_out();
  const bool remembers = around.function_remembers();
  const auto fresh_sample = [&](std::span<const S> point, std::vector<S>& entries) {
    const std::optional<Sighting> sighting = sample(point, entries);
    return sighting && !(remembers && sighting->tie);
  };
  LimitFinder<S> finder(flat.x, flat.entries, flat.roles, fresh_sample);
  if (finder.run([&](Bearing which) { return around.line(which); }) || (around.is_isolated() && !remembers)) return;
  for (std::size_t e = 0; e < flat.entries.size(); ++e) {
    if (flat.roles[e].degree > 0) flat.entries[e] = LimitFinder<S>::not_found();
  }
}

// The point, moved to other plain values.
template <class P, class T> SavedPoint<P, T> moved(SavedPoint<P, T> x, std::span<const Scalar<T>> point) {
  for (std::size_t j = 0; j < x.size(); ++j) {
    if constexpr (Number<T>) {
      x[j] = with_primal(x[j], point[j]);
    } else {
      x[j] = point[j];
    }
  }
  return x;
}

// Takes a survey, in which call(survey) runs a function on numbers that report to `slot` and have primals T.
template <class T, class S = Scalar<T>>
[[gnu::cold, gnu::noinline]] Survey<S> survey_of(std::vector<Comparison<S>>*& slot, ForeignNotes foreign,
                                                 FunctionRef<void(Survey<Scalar<T>>&)> call) {
  Survey<S> survey;
  const WatchScope<T> watch;
  set_passed_pole(false);
  auto* const outer = std::exchange(slot, &survey.comparisons);
  survey.finished = finishes([&] { call(survey); });
  slot = outer;
  survey.sighting = foreign.sighting();
  return survey;
}

// The second derivative in the first direction, or 0 if the number has none.
template <class X> Scalar<X> first_curvature([[maybe_unused]] const X& y) {
  if constexpr (requires { y.curvature(0, 0); }) {
    return fluxion::primal(y.curvature(0, 0));
  } else if constexpr (Algebra<X>::order > 1 && requires { y.derivatives(); }) {
    return fluxion::primal(y.derivatives()[2]);
  } else {
    return Scalar<X>(0);
  }
}

// One call on numbers X that move along the seed, and report their comparisons.
template <class X, class F, class P, class U, class S = Scalar<X>>
[[gnu::cold]] Survey<S> take_survey(F& f, const SavedPoint<P, U>& x, std::span<const S> seed) {
  using T = typename X::Primal;
  const auto input = [&](std::size_t j) {
    return Algebra<X>::assemble(as_input<X>(x[j]).primal(), [&](std::size_t i) { return T(i == 0 ? seed[j] : S(0)); });
  };
  return survey_of<T>(state::survey<X>, Watch<X>::foreign(), [&](Survey<S>& survey) {
    const auto collect = [&](const auto& outputs) {
      for (const auto& output : outputs) {
        const X& y = as_output<X>(output);
        survey.outputs.push_back({fluxion::primal(y), first_slope<X>(y), first_curvature(y)});
      }
    };
    with_inputs<X, P, Memory::fresh>(x.size(), input, [&](const auto& inputs) { with_outputs<P>(f, inputs, collect); });
  });
}

// How a kind of result is taken apart. The overloads of `each_entry` serve those that are dense.
template <class Result> struct ResultEntries {
  template <class Visit> static void each(Result& result, const Visit& visit) { each_entry(result, visit); }
};

// Where no value is finite there is nothing to find. An infinite slope is a true pole, but a NaN may be 0 * inf.
template <class Result> bool may_be_wrong(Result& result, const Sighting& sighting) {
  if (!sighting.tie && sighting.poles == 0) return false;
  bool has_value = false;
  bool is_suspect = sighting.tie || sighting.hidden_pole;
  ResultEntries<Result>::each(result, [&]<class T>(const T& number, std::size_t /*output*/, int degree) {
    has_value = has_value || (degree == 0 && all_finite(fluxion::primal(number)));
    is_suspect = is_suspect || (!all_finite(number) && (Number<T> || !is_infinite(fluxion::primal(number))));
  });
  return has_value && is_suspect;
}

inline constexpr auto every_input = [](std::size_t /*input*/) { return true; };

// Each plain part of each number of a result. In a nested differentiation a part's own degree adds to its number's.
template <class Result, class Visit> void each_part(Result& result, const Visit& visit) {
  ResultEntries<Result>::each(result, [&]<class T>(T& number, std::size_t output, int degree) {
    for (std::size_t part = 0; part < Parts<T>::count; ++part)
      visit(Parts<T>::get(number, part), Role{output, degree + Parts<T>::degree(part)});
  });
}

// What a search needs of a driver's call. It does not name the function, so one search is compiled for all of them.
template <class P, class T, class Result> struct Subject {
  FunctionRef<bool(std::size_t)> moves;
  FunctionRef<Survey<Scalar<T>>(const SavedPoint<P, T>&, std::span<const Scalar<T>>)> survey;
  FunctionRef<void(const SavedPoint<P, T>&, Result&)> refill;
  ForeignNotes foreign;
  int order, surveyed_order;
};

template <class P, class T, class Result>
[[gnu::cold, gnu::noinline]] void mend_result(const Subject<P, T, Result>& subject, const SavedPoint<P, T>& x,
                                              Result& result, const Sighting& first) {
  using S = Scalar<T>;
  if (!may_be_wrong(result, first)) return;
  FlatResult<S> flat{std::vector<S>(x.size()), std::vector<bool>(x.size()), {}, {}};
  for (std::size_t j = 0; j < x.size(); ++j) {
    flat.x[j] = static_cast<S>(fluxion::primal(x[j]));
    flat.moves[j] = subject.moves(j) || !every_derivative_is_zero(x[j]);
  }
  std::optional<Result> beside;
  const auto lay_out = [&] {
    beside = result;
    each_part(result, [&](const S& part, Role role) { flat.entries.push_back(part), flat.roles.push_back(role); });
  };
  const auto survey = [&](std::span<const S> point, std::span<const S> seed) {
    return subject.survey(moved(x, point), seed);
  };
  const auto sample = [&](std::span<const S> point, std::vector<S>& entries) -> std::optional<Sighting> {
    const WatchScope<T> watch;
    const bool finished = finishes([&] { subject.refill(moved(x, point), *beside); });
    const Sighting sighting = subject.foreign.sighting();
    if (!finished) return std::nullopt;
    entries.clear();
    each_part(*beside, [&](const S& part, Role /*role*/) { entries.push_back(part); });
    return sighting;
  };
  mend_flat<S>(flat, lay_out, first, subject.order + Parts<T>::order, subject.surveyed_order, survey, sample);
  if (!beside) return;
  std::size_t next = 0;
  ResultEntries<Result>::each(result, [&](T& number, std::size_t /*output*/, int /*degree*/) {
    const auto mended = [&](std::size_t part) { return flat.entries[next + part]; };
    bool is_kept = true;
    for (std::size_t part = 0; part < Parts<T>::count; ++part)
      is_kept = is_kept && mended(part) == Parts<T>::get(number, part) && all_finite(mended(part));
    if (!is_kept) number = Parts<T>::make(mended);
    next += Parts<T>::count;
  });
}

// Apart from `mend`, so that the ways of one driver share it.
template <class X, class F> struct SurveyOn {
  F* f;

  template <class Point> Survey<Scalar<X>> operator()(const Point& x, std::span<const Scalar<X>> seed) const {
    return take_survey<X>(*f, x, seed);
  }
};

// Mends `result`, which has derivatives up to `Order` in the inputs that moves(j) marks. X is a number that can survey
// f. refill(point, result) runs the driver again, without mending.
template <class X, int Order, class F, class P, class T, class Result, class Moves, class Refill>
[[gnu::cold]] void mend(F& f, const SavedPoint<P, T>& x, Result& result, const Sighting& first, const Moves& moves,
                        const Refill& refill) {
  if constexpr (Watchable<X> && Algebra<X>::size > 0) {
    const SurveyOn<X, F> survey{&f};
    mend_result<P, T, Result>({moves, survey, refill, Watch<X>::foreign(), Order, std::min(Algebra<X>::order, 2)}, x,
                              result, first);
  }
}

}  // namespace fluxion::FLUXION_DETAIL
