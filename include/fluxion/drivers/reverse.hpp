// Reverse mode for the drivers: calls the function once on taped duals, and sweeps the tape. Each job says why it fell
// short, if it did, and the driver then goes on in forward mode.
#pragma once

#include <optional>

#include "agreement.hpp"
#include "arguments.hpp"
#include "fluxion/numbers/taped.hpp"
#include "level.hpp"
#include "special_points.hpp"
#include "sweeps.hpp"
#include "underflow.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class F, class P, int Order> using TapedFor = Taped<Common<Element<P>>, Level<std::decay_t<F>>, Order>;

// The outputs of one call, as values and as places on its tape.
template <class T> struct TapedOutputs {
  std::vector<T> values;
  std::vector<Place> places;
};

template <class P, class F, class H, class Tape, class T>
void record_outputs(F& f, const H& inputs, Tape& tape, TapedOutputs<T>& recorded) {
  using X = Element<H>;
  recorded.values.clear();
  recorded.places.clear();
  const auto collect = [&](const auto& outputs) {
    for (const auto& output : outputs) {
      const X& y = as_output<X>(output);
      recorded.values.push_back(y.primal());
      recorded.places.push_back(Algebra<X>::place(y, tape));
    }
  };
#ifdef __cpp_exceptions
  try {
    with_outputs<P>(f, inputs, collect);
  } catch (...) {
    // A function that was shown a false tangent may throw because of it.
    if (tape.failure() == Fallback::none) throw;
  }
#else
  with_outputs<P>(f, inputs, collect);
#endif
}

// Records f at x, a P or a copy of one, and calls sweep(sweeps, outputs, result), which says whether the result is
// finite. If that is not the whole answer, calls forward(reason, point, checksum of the values, result). The checksum
// is absent if they may be false. `point` gets a copy of x if that happened, or if the point is special.
template <int Order, Memory M, class F, class P, class Point, class Result, class Sweep, class Forward>
void attempt_on_tape(F& f, const Point& x, SavedPoint<P>& point, Result& result, const Sweep& sweep,
                     const Forward& forward) {
  using X = TapedFor<F, P, Order>;
  using T = typename X::Primal;
  Fallback reason = Fallback::none;
  std::optional<Checksum<T>> checksum;
  {
    const Claim<X> claim;
    const Kept<typename TangentTape<Order>::Memory> memory;
    const Kept<TapedOutputs<T>> outputs;
    TangentTape<Order> tape(*memory, length(x));
    const auto input = [&, first = tape.id_of(1)](std::size_t j)
                           FLUXION_CONDUIT_LAMBDA { return Algebra<X>::at_entry(static_cast<T>(at(x, j)), first + j); };
    with_inputs<X, P, M>(length(x), input, [&](const auto& inputs) {
      const UnderflowWatch underflow;
      record_outputs<P>(f, inputs, tape, *outputs);
      tape.check_room();
      reason = tape.failure();
      if (reason == Fallback::none) {
        const TapeSweeps<Order> sweeps(tape);
        if (!sweep(sweeps, *outputs, result)) reason = Fallback::not_finite;
        if (UnderflowWatch::seen() && sweeps.could_lose_to_underflow()) reason = Fallback::underflow;
      }
      if (reason == Fallback::none && !Watch<X>::saw_any()) return;
      for (const X& number : inputs) point.push_back(number.primal());
      if (reason == Fallback::not_finite) checksum.emplace(outputs->values);
    });
  }
  if (reason != Fallback::none) forward(reason, point, checksum, result);
  state::latest_fallback = reason;
}

// The same, and then mends a special point, with surveys on the forward numbers X.
template <int Order, Memory M, class X, class F, class P, class Result, class Sweep, class Forward>
void run_on_tape(F& f, const P& x, Result& result, const Sweep& sweep, const Forward& forward) {
  const Watch<TapedFor<F, P, Order>> watch;
  SavedPoint<P> point;
  attempt_on_tape<Order, M>(f, x, point, result, sweep, forward);
  if (point.empty()) [[likely]]
    return;
  mend<X, Order>(f, point, result, watch.sighting(), every_input, [&](const SavedPoint<P>& at, Result& beside) {
    SavedPoint<P> copy;
    attempt_on_tape<Order, M>(f, at, copy, beside, sweep, forward);
  });
}

// Copies derivatives out, and says whether they are all finite.
template <class T> bool store_finite(const double* from, std::size_t count, T* to) {
  typename FloatBits<T>::Bits overflows = 0;
  for (std::size_t j = 0; j < count; ++j) {
    to[j] = static_cast<T>(from[j]);
    // The exponent's bits, plus one, reach the sign's place only if they are all set. That test vectorises.
    overflows |= (FLUXION_BIT_CAST(decltype(overflows), to[j]) & FloatBits<T>::infinity >> 1U) +
                 (FloatBits<T>::least_normal >> 1U);
  }
  return overflows >> (8 * sizeof(T) - 1) == 0;
}

// One backward sweep from an output, or if that is not finite, another without the entries that cannot matter.
template <int Order, class Finish>
bool sweep_from(const TapeSweeps<Order>& sweeps, Place output, const Finish& finish) {
  for (const bool pruned : {false, true}) {  // NOLINT(*-use-anyofallof): each round has effects.
    if (pruned) sweeps.prune(output);
    const Scratch<double> adjoints(sweeps.places(), 0);
    adjoints[output] = 1;
    sweeps.backward(adjoints.data());
    if (finish(adjoints.data())) return true;
  }
  return false;
}

template <class T> bool sweep_gradient(const TapeSweeps<1>& sweeps, Place output, T* gradient) {
  return sweep_from(sweeps, output,
                    [&](const double* adjoints) { return store_finite(adjoints + 1, sweeps.inputs(), gradient); });
}

// Calls use(first, count, tangents) after a forward sweep for each group of inputs.
template <class V, int Order, class Use> void each_forward_sweep(const TapeSweeps<Order>& sweeps, const Use& use) {
  const Scratch<V, 1> tangents(sweeps.places());
  std::fill_n(tangents.data(), 1 + sweeps.inputs(), V{});
  for (std::size_t first = 0; first < sweeps.inputs(); first += lane_count<V>) {
    const std::size_t count = std::min(lane_count<V>, sweeps.inputs() - first);
    for (std::size_t k = 0; k < count; ++k) add_to_lane(tangents[1 + first + k], k, 1);
    sweeps.forward(tangents.data());
    use(first, count, tangents.data());
    std::fill_n(&tangents[1 + first], count, V{});
  }
}

// By rows, each of which visits only what it rests on. If the rows turn out so dense that columns are cheaper, by
// those.
template <class T>
bool sweep_jacobian(const TapeSweeps<1>& sweeps, std::span<const Place> outputs, Strided<T> jacobian) {
  using V = Several<8>;
  const std::size_t n = sweeps.inputs();
  bool finite = true;
  const auto store = [&](std::size_t i, std::size_t j, double slope) {
    jacobian(i, j) = static_cast<T>(slope);
    finite &= finite_bits(jacobian(i, j));
  };
  std::fill_n(jacobian.data, outputs.size() * n, T(0));
  const Scratch<V> adjoints(sweeps.places(), {});
  const Scratch<std::uint64_t> pending(sweeps.places() / 64 + 1, 0);
  for (std::size_t first = 0, before = 0; first < outputs.size(); first += lane_count<V>) {
    const std::size_t count = std::min(lane_count<V>, outputs.size() - first);
    for (std::size_t k = 0; k < count; ++k) {
      add_to_lane(adjoints[outputs[first + k]], k, 1);
      pending[outputs[first + k] / 64] |= std::uint64_t{1} << outputs[first + k] % 64;
    }
    const std::size_t visited =
        sweeps.backward_from(pending.data(), adjoints.data(), [&](std::size_t j, const V& slopes) {
          for (std::size_t k = 0; k < count; ++k) store(first + k, j, lane(slopes, k));
        });
    // A step of this sweep takes about twice as long as one forward.
    if (2 * std::min(visited, std::exchange(before, visited)) * (outputs.size() - first - count) >
        n * sweeps.places()) {
      each_forward_sweep<V>(sweeps, [&](std::size_t left, std::size_t columns, const V* tangents) {
        for (std::size_t i = first + count; i < outputs.size(); ++i) {
          for (std::size_t k = 0; k < columns; ++k) store(i, left + k, lane(tangents[outputs[i]], k));
        }
      });
      break;
    }
  }
  return finite;
}

// The gradient, and the Hessian times direction(j).
template <class T, class Direction>
bool sweep_hvp(const TapeSweeps<2>& sweeps, Place output, const Direction& direction, T* gradient, T* product) {
  return sweep_from(sweeps, output, [&](const double* adjoints) {
    const Scratch<double, 1> tangents(sweeps.places());
    const Scratch<double, 2> changes(sweeps.places(), 0);
    tangents[0] = 0;
    for (std::size_t j = 0; j < sweeps.inputs(); ++j) tangents[1 + j] = direction(j);
    sweeps.forward(tangents.data());
    sweeps.backward_along(adjoints, tangents.data(), changes.data());
    return store_finite(adjoints + 1, sweeps.inputs(), gradient) &&
           store_finite(changes.data() + 1, sweeps.inputs(), product);
  });
}

// Each entry is found once and stored twice, so that the Hessian is exactly symmetric.
template <class T> bool sweep_hessian(const TapeSweeps<2>& sweeps, Place output, T* gradient, Strided<T> hessian) {
  using V = Several<16>;
  const std::size_t n = sweeps.inputs();
  return sweep_from(sweeps, output, [&](const double* adjoints) {
    bool finite = store_finite(adjoints + 1, n, gradient);
    if (!finite) return false;
    const Scratch<V> changes(sweeps.places(), {});
    each_forward_sweep<V>(sweeps, [&](std::size_t first, std::size_t count, const V* tangents) {
      sweeps.backward_along(adjoints, tangents, changes.data());
      for (std::size_t i = first; i < n; ++i) {
        for (std::size_t k = 0; k < count && first + k <= i; ++k) {
          const auto entry = static_cast<T>(lane(changes[1 + i], k));
          hessian(i, first + k) = hessian(first + k, i) = entry;
          finite &= finite_bits(entry);
        }
      }
      std::fill_n(changes.data(), 1 + n, V{});
    });
    return finite;
  });
}

}  // namespace fluxion::FLUXION_DETAIL
