// The derivatives that a program can be asked for, as the scalar interpreter finds them. Each query has `run`, which
// returns whether the point may be special, and `each_entry`, which visits the numbers that it found.
#pragma once

#include "fluxion/drivers/results.hpp"
#include "special_points.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> struct GraphAtPoint {
  const Replayable<T>& f;  // NOLINT(*-ref-data-members): it is only an argument.
  std::span<const T> x, parameters;

  [[nodiscard]] Replay<T, T> replay() const {
    return {f, parameters, [&](std::size_t j) { return x[j]; }};
  }
  template <class Direction> [[nodiscard]] Replay<T, Dual<T>> along(const Direction& v) const {
    return {f, parameters, [&](std::size_t j) { return Dual<T>(x[j], v(j)); }};
  }
  [[nodiscard]] Replay<T, Dual<T>> along_input(std::size_t input) const {
    return along([input](std::size_t j) { return j == input ? 1 : 0; });
  }
};

inline constexpr auto unit_weight = [](std::size_t /*output*/) { return 1; };

// Returns whether the sweep met a pole.
inline bool note_fallback(Fallback reason) {
  if (reason != Fallback::none) state::latest_fallback = reason;
  return reason == Fallback::not_finite;
}

// One backward sweep for each output, or one forward sweep for each input if those are far fewer.
template <class T> struct JacobianQuery {
  static constexpr int order = 1;
  std::size_t inputs, outputs;
  T* values;
  Strided<T> entries;

  [[nodiscard]] bool is_forward() const { return 2 * inputs < outputs; }
  [[nodiscard]] std::size_t sweeps() const { return is_forward() ? inputs + 1 : outputs; }

  [[gnu::noinline]] bool run(const GraphAtPoint<T>& at) const {
    auto replay = at.replay();
    bool special = replay.has_tie();
    for (std::size_t i = 0; i < outputs; ++i) values[i] = replay.output(i);
    for (std::size_t j = 0; is_forward() && j < inputs; ++j) {
      const auto along = at.along_input(j);
      for (std::size_t i = 0; i < outputs; ++i) entries(i, j) = along.output(i).tangent();
    }
    for (std::size_t i = 0; !is_forward() && i < outputs; ++i) {
      const auto store = [&](std::size_t j, const T& slope) { entries(i, j) = slope; };
      special |= note_fallback(replay.pull_back(i, i + 1, unit_weight, store));
    }
    return special;
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    for (std::size_t i = 0; i < outputs; ++i) {
      visit(values[i], {i, 0});
      for (std::size_t j = 0; j < inputs; ++j) visit(entries(i, j), {i, 1});
    }
  }
};

// A backward sweep on duals for each input. Each entry is stored twice, so that the Hessian is exactly symmetric.
template <class T> struct HessianQuery {
  static constexpr int order = 2;
  JacobianQuery<T> first;
  Strided<T> entries;

  [[nodiscard]] std::size_t sweeps() const { return first.inputs + 1; }

  [[gnu::noinline]] bool run(const GraphAtPoint<T>& at) const {
    bool special = first.run(at);
    for (std::size_t j = 0; j < first.inputs; ++j) {
      special |= note_fallback(at.along_input(j).pull_back(0, 1, unit_weight, [&](std::size_t i, const Dual<T>& slope) {
        if (i >= j) entries(i, j) = entries(j, i) = slope.tangent();
      }));
    }
    return special;
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    first.each_entry(visit);
    for (std::size_t k = 0; k < first.inputs * first.inputs; ++k) visit(entries.data[k], {0, 2});
  }
};

// One backward sweep on duals.
template <class T> struct HvpQuery {
  static constexpr int order = 2;
  std::span<const T> direction;
  T *value, *gradient, *product;

  static std::size_t sweeps() { return 1; }

  [[gnu::noinline]] bool run(const GraphAtPoint<T>& at) const {
    auto replay = at.along([&](std::size_t j) { return direction[j]; });
    *value = replay.output(0).primal();
    const auto store = [&](std::size_t j, const Dual<T>& slope) {
      gradient[j] = slope.primal();
      product[j] = slope.tangent();
    };
    return note_fallback(replay.pull_back(0, 1, unit_weight, store)) || replay.has_tie();
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    visit(*value, {0, 0});
    for (std::size_t j = 0; j < direction.size(); ++j) visit(gradient[j], {0, 1}), visit(product[j], {0, 2});
  }
};

// The gradient of the outputs' weighted sum.
template <class T> struct VjpQuery {
  static constexpr int order = 1;
  std::span<const T> weights;
  std::span<T> gradient;
  T* values;
  mutable T sum = 0;

  static std::size_t sweeps() { return 1; }

  [[gnu::noinline]] bool run(const GraphAtPoint<T>& at) const {
    auto replay = at.replay();
    sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      values[i] = replay.output(i);
      if (weights[i] != 0) sum += weights[i] * values[i];
    }
    const auto weight = [&](std::size_t i) { return weights[i]; };
    const auto store = [&](std::size_t j, const T& slope) { gradient[j] = slope; };
    return note_fallback(replay.pull_back(0, weights.size(), weight, store)) || replay.has_tie();
  }

  template <class Visit> void each_entry(const Visit& visit) const {
    visit(sum, {0, 0});
    for (T& slope : gradient) visit(slope, {0, 1});
    for (std::size_t i = 0; i < weights.size(); ++i) visit(values[i], {i + 1, 0});
  }
};

// Mends what a query found at a special point. graph_at(point) is the graph that holds there.
template <class T, class Query, class GraphAt>
[[gnu::cold, gnu::noinline]] void mend_query(const Query& query, const GraphAtPoint<T>& at, const GraphAt& graph_at) {
  const auto refill = [&](const Replayable<T>& f, std::span<const T> x) { query.run({f, x, at.parameters}); };
  const auto each_entry = [&](const std::function<void(T&, Role)>& visit) { query.each_entry(visit); };
  SpecialPoint<T>{graph_at, refill, each_entry, at.x, at.parameters, Query::order}.mend();
}

// Duals note the poles that they pass, and the query itself finds the rest.
template <class T, class Query> bool meets_special_point(const Query& query, const GraphAtPoint<T>& at) {
  const Watch<Dual<T>> watch;
  set_passed_pole(false);
  const bool special = query.run(at);
  return special || (watch.saw_any() && watch.sighting().poles > 0);
}

template <class T, class Query> void answer(const Query& query, const GraphAtPoint<T>& at) {
  if (!meets_special_point(query, at)) [[likely]]
    return;
  const Replayable<T> nearby = without_reads(at.f);
  mend_query(query, at, [&](std::span<const T> /*x*/) -> const Replayable<T>& { return nearby; });
}

}  // namespace fluxion::FLUXION_DETAIL
