// Finds derivatives as limits. At a special point the derivatives that a program's operations give may be wrong, but
// those beside it are right. So they are sampled along a line toward the point, and extrapolated to it. A first result
// is replaced only if the value is continuous and every line leads to the same other number. Where lines disagree there
// is a kink, and the first result stands as the convention. Where nothing settles, the entry becomes NaN.
#pragma once

#include <memory>
#include <ranges>

#include "extrapolation.hpp"
#include "function_ref.hpp"

namespace fluxion::FLUXION_DETAIL {

// What an entry of a flat result is: the value of an output for `degree` 0, and otherwise a derivative of it.
struct Role {
  std::size_t output;
  int degree;
};

// The points x + h direction, for h up to `reach`.
template <class S> struct Line {
  std::vector<S> direction;
  S reach = 1;
  bool keeps_ties = true;  // Whether each tied comparison is known to have the same outcome there as at x.
};

// Fills the flat result at a point, or returns false if it is not available there.
template <class S> using Sampler = FunctionRef<bool(std::span<const S> point, std::vector<S>& entries)>;

// The lines in the order that they are tried. The `wide` one has long steps also for inputs that are small.
enum class Bearing : unsigned char { first, opposite, askew, wide };

// Gives nothing if there is no such line.
template <class S> using Lines = FunctionRef<std::optional<Line<S>>(Bearing)>;

// What each output and entry does along one line.
template <class S> struct Approach {
  // A `swamped` value did not settle before rounding took over, so shorter steps are of no use.
  enum class Value : unsigned char { unavailable, continuous, unsettled, swamped, jumps };

  std::vector<Value> values;
  std::vector<std::optional<Limit<S>>> limits;
  std::vector<bool> noisy;  // For each entry, whether rounding errors ended its descent.
};

template <class S> class LimitFinder {
 public:
  // `entries` is the first result at x. Each output has exactly one entry of degree 0.
  LimitFinder(std::span<const S> x, std::span<S> entries, std::span<const Role> roles, Sampler<S> sample)
      : x_(x), entries_(entries), roles_(roles), sample_(sample) {
    for (std::size_t e = 0; e < roles.size(); ++e) {
      const auto [output, degree] = roles[e];
      if (output >= value_of_.size()) value_of_.resize(output + 1), units_.resize(output + 1, S(0));
      if (degree == 0) value_of_[output] = e;
      order_ = std::max(order_, degree);
      widen_unit(e, entries[e]);
    }
  }

  // Rounding errors grow with each order, so higher orders start further out.
  static S longest_step(const Precision<S>& precision, int order) {
    return std::min<S>(precision.power(0.1) * S(order > 1 ? 14 : 1), S(7) / 16);
  }

  // Mends the entries. Returns false if no sample was available, and then leaves them alone.
  bool run(Lines<S> lines) {
    bool keeps_ties = false;
    for (const Bearing which : {Bearing::first, Bearing::opposite, Bearing::askew, Bearing::wide}) {
      const auto is_decided = [&](std::size_t e) {
        return stands(e) || has_kink(e) || !all_finite(entries_[e]) || (settled_limit(e) && !is_noisy(e));
      };
      if (which == Bearing::wide && std::ranges::all_of(indices(), is_decided)) break;
      const std::optional<Line<S>> line = lines(which);
      if (!line) continue;
      keeps_ties = keeps_ties || line->keeps_ties;
      approaches_.push_back(approach(*line));
      if (std::ranges::all_of(indices(), [&](std::size_t e) { return stands(e) || !has_value(e); })) break;
    }

    std::vector<int> kinked(value_of_.size(),
                            order_ + 1);  // The lowest degree at which each output has a kink or a pole.
    for (const std::size_t e : indices()) {
      if (has_kink(e) || (is_infinite(entries_[e]) && !settled_limit(e)))
        kinked[roles_[e].output] = std::min(kinked[roles_[e].output], roles_[e].degree);
    }
    std::vector<std::pair<std::size_t, std::optional<S>>> changes;
    for (const std::size_t e : indices()) {
      if (stands(e) || has_kink(e) || !is_defined_nearby(roles_[e].output)) continue;
      const std::optional<S> limit = settled_limit(e);
      // Three lines miss most sides of a maximum of many, unless one of them keeps to the side that was taken.
      if (roles_[e].degree >= kinked[roles_[e].output] && !(keeps_ties && limit && all_finite(entries_[e]))) continue;
      if (limit || all_finite(entries_[e])) changes.emplace_back(e, limit);
    }
    for (const auto& [e, limit] : changes) entries_[e] = limit ? *limit : not_found();
    return sampled_;
  }

  static S not_found() {
    if constexpr (std::numeric_limits<S>::is_exact) {
      fail<std::domain_error>("a derivative at a special point has no limit that can be found");
    } else {
      return std::numeric_limits<S>::quiet_NaN();
    }
  }

 private:
  using Value = typename Approach<S>::Value;

  static constexpr int twin_ratio = 1024;  // Of a step to its distance from its twin.

  // An entry that has left its first result.
  struct Track {
    Trend<S> trend;
    S size;  // Of its first sample. For a value, of that sample's distance from the value at x.
    std::optional<Limit<S>> best{};
    bool is_fresh = false;  // Whether `best` comes from the latest sample.
    bool done = false;
    std::optional<Limit<S>> candidate{};  // The best estimate, whatever the witness says of it.
    bool has_worsened = false;            // Whether the latest estimate is worse than that.
    int zigzags = 0;                      // How often the samples have turned round since then.
    S first_swing = 0;                    // The largest change among its first four samples.
    bool is_noisy = false;
  };

  static S distance(const S& a, const S& b) { return Trend<S>::distance(a, b); }

  [[nodiscard]] auto indices() const { return std::views::iota(std::size_t{0}, entries_.size()); }

  [[nodiscard]] bool has_value(std::size_t e) const { return all_finite(entries_[value_of_[roles_[e].output]]); }

  void widen_unit(std::size_t e, const S& number) {
    S& unit = units_[roles_[e].output];
    if (all_finite(number) && unit < magnitude(number)) unit = std::min<S>(magnitude(number), 1);
  }

  // What an entry's error is measured against: itself, or if it is small, the other numbers of its output, up to 1.
  [[nodiscard]] S scale(std::size_t e, const S& limit) const {
    return std::max<S>(magnitude(limit), units_[roles_[e].output] * (roles_[e].degree == 0 ? length_ : S(1)));
  }
  [[nodiscard]] bool is_within(const S& share, std::size_t e, const Limit<S>& limit) const {
    return limit.error <= share * scale(e, limit.value);
  }

  bool sample_at(const Line<S>& line, const S& step, std::vector<S>& entries) {
    std::vector<S> point(x_.begin(), x_.end());
    for (std::size_t j = 0; j < point.size(); ++j) {
      if (line.direction[j] != 0) point[j] += step * line.direction[j];
    }
    const bool available = sample_(point, entries) && entries.size() == entries_.size();
    sampled_ = sampled_ || available;
    return available;
  }

  // The scale of an input at 0 is unknown, so a value that seems to jump may only be steep. Single samples look for a
  // step at which it comes close, and the descent starts again above that.
  Approach<S> approach(const Line<S>& line) {
    S top = std::min<S>(line.reach, longest_step(precision_, order_));
    length_ = 0;
    for (const S& entry : line.direction) length_ = std::max<S>(length_, magnitude(entry) * top);
    std::vector<S> last;
    Approach<S> found = descend(line, top, last);
    const auto is_open = [&](Value value) { return value == Value::jumps || value == Value::unsettled; };
    bool moves_a_zero = false;
    for (std::size_t j = 0; j < x_.size(); ++j) moves_a_zero = moves_a_zero || (x_[j] == 0 && line.direction[j] != 0);

    std::vector<S> deep;
    for (int depth = 0; depth < (moves_a_zero ? 7 : 2) && std::ranges::any_of(found.values, is_open); ++depth) {
      const S above = std::exchange(top, top / 4096);
      if (!moves_a_zero && top < 16 * precision_.rounding) break;  // Such a step would hardly move the point.
      if (depth == 0 || !sample_at(line, top, deep)) continue;
      const auto comes_close = [&](std::size_t e) {
        return is_open(found.values[roles_[e].output]) &&
               2 * distance(deep[e], entries_[e]) < distance(last[e], entries_[e]);
      };
      if (std::ranges::none_of(value_of_, comes_close)) continue;
      length_ = 0;
      const Approach<S> closer = descend(line, above / 16, last);
      const auto is_better = [&](std::size_t i) {
        return is_open(found.values[i]) && closer.values[i] == Value::continuous;
      };
      for (const std::size_t e : indices()) {
        if (is_better(roles_[e].output)) found.limits[e] = closer.limits[e], found.noisy[e] = closer.noisy[e];
      }
      for (std::size_t i = 0; i < found.values.size(); ++i) {
        if (is_better(i)) found.values[i] = Value::continuous;
      }
    }
    return found;
  }

  // Samples at ever shorter steps, until each entry has settled or rounding has taken over. `last` gets the last one.
  Approach<S> descend(const Line<S>& line, const S& top, std::vector<S>& last) {
    // From far away, a narrow feature looks like none. So a sample at a short step must bear each estimate out.
    const S witness_step = std::max<S>(top / 1500, std::min<S>(top / 16, precision_.power(0.35)));
    std::vector<S> witness;
    if (!sample_at(line, witness_step, witness)) witness.clear();

    std::vector<std::unique_ptr<Track>> tracks(entries_.size());
    std::vector<S> steps;
    std::vector<S> sample;
    std::vector<S> twin;
    last.assign(entries_.begin(), entries_.end());
    // Where rounding is coarse beside the steps, more of them must fit in.
    const int gentle_rungs = order_ > 1 || precision_.rounding > 1e-10 ? 10 : 0;
    const S shortest = top * std::max<S>(S(1) / (1 << 18), precision_.power(0.35));
    const auto improves = [](const auto& track) { return track && !track->done && track->is_fresh; };
    int rung = 0;
    // NOLINTBEGIN(bugprone-float-loop-counter): the steps shrink geometrically.
    for (S step = top; step >= shortest || (1024 * step >= shortest && std::ranges::any_of(tracks, improves));
         step *= ++rung <= gentle_rungs ? S(23) / 32 : S(1) / 2) {
      // NOLINTEND(bugprone-float-loop-counter)
      if (!sample_at(line, step, sample)) {
        steps.clear();
        restart(tracks);
        continue;
      }
      steps.push_back(step);
      bool done = steps.size() >= 3;
      std::optional<bool> has_twin;
      for (const std::size_t e : indices()) {
        const S* const seen = step > witness_step && !witness.empty() ? &witness[e] : nullptr;
        if (follow(e, tracks[e], sample[e], steps, seen)) continue;
        if (steps.size() > 1 && steps.size() <= 4)
          tracks[e]->first_swing = std::max<S>(tracks[e]->first_swing, distance(sample[e], last[e]));
        if (tracks[e]->has_worsened) {
          if (!has_twin) has_twin = sample_at(line, step + step / twin_ratio, twin);
          if (*has_twin && stops_at_noise(e, *tracks[e], last[e], sample[e], twin[e])) continue;
        }
        done = false;
      }
      std::swap(last, sample);
      if (done) break;
    }
    return conclusion(tracks, steps.size() >= 3);
  }

  static void restart(const std::vector<std::unique_ptr<Track>>& tracks) {
    for (const auto& track : tracks) {
      if (track) track->trend.restart();
    }
  }

  // Takes an entry's next sample, and says whether it needs no more.
  bool follow(std::size_t e, std::unique_ptr<Track>& track, const S& sample, std::span<const S> steps,
              const S* witness) {
    if (!has_value(e)) return true;
    if (!track) {
      if (sample == entries_[e] && all_finite(sample) && (witness == nullptr || *witness == sample)) return true;
      track = std::make_unique<Track>(Track{Trend<S>(entries_[e], steps.size() - 1), S(0)});
    }
    if (track->done) return true;
    track->has_worsened = false;
    if (!all_finite(sample)) {
      track->trend.restart();
      return witness != nullptr && !all_finite(*witness);
    }
    if (steps.size() == 1) widen_unit(e, sample);
    if (track->size == 0) track->size = roles_[e].degree == 0 ? distance(sample, entries_[e]) : magnitude(sample);

    const std::optional<Limit<S>> now = track->trend.add(sample, steps);
    if (!now) return false;
    std::optional<Limit<S>>& candidate = track->candidate;
    track->has_worsened =
        candidate && 2 * candidate->error <= scale(e, candidate->value) && now->error > candidate->error;
    if (!candidate || now->error < candidate->error) candidate = now, track->zigzags = 0;
    if (witness != nullptr && roles_[e].degree <= 1 && all_finite(*witness) &&
        distance(*witness, now->value) > distance(sample, now->value) + 16 * now->error + scale(e, now->value) / 32)
      return false;

    std::optional<Limit<S>>& best = track->best;
    // Once rounding has taken over, samples can agree by chance, or because a difference has cancelled to nothing.
    const bool was_good = best && (best->error <= precision_.rough * std::max<S>(magnitude(best->value), track->size) ||
                                   is_within(precision_.tolerance / 4096, e, *best));
    // The best of many errors is too small by chance, so the next sample has a say in it.
    if (std::exchange(track->is_fresh, false) && was_good)
      best->error = std::max<S>(best->error, distance(now->value, best->value) / 2);
    if (was_good && (now->error > 8 * best->error || distance(now->value, best->value) > 16 * best->error))
      return track->done = is_within(precision_.tolerance, e, *best) || now->error > 1024 * best->error ||
                           now->error < best->error;
    if (!best || now->error < best->error) best = now, track->is_fresh = true;
    const S size = roles_[e].degree == 0 ? track->size : std::max<S>(magnitude(best->value), track->size);
    return track->done =
               best->error <= precision_.tolerance / 64 * size + 16 * precision_.rounding * scale(e, best->value);
  }

  // Below the steps at which rounding takes over, a difference such as 1 - cos(h) cancels to nothing, and samples agree
  // again on a wrong number. That looks like a narrow feature, but on the way to it a sample and its twin at almost
  // the same step differ by far more than the trend explains. Then the estimate from further out is final.
  bool stops_at_noise(std::size_t e, Track& track, const S& before, const S& sample, const S& twin) const {
    if (!track.candidate) return false;
    const Limit<S> candidate = *track.candidate;
    const S size = scale(e, candidate.value);
    // A fast wave is erratic too, but from the start. Rounding errors grow.
    if (4 * track.first_swing > std::max<S>(size, distance(sample, before))) return false;
    if (distance(sample, twin) * twin_ratio > 16 * distance(sample, before) + size / 32) {
      if (!track.best || distance(track.best->value, candidate.value) > 16 * track.best->error) track.best = candidate;
    } else if (256 * distance(sample, before) > size && track.trend.turns() && ++track.zigzags == 2) {
      // Coarse rounding errors go in steps, which a twin may share. But so may a ripple, so no estimate is trusted.
      track.best = {candidate.value, size};
    } else {
      return false;
    }
    return track.done = track.is_noisy = true;
  }

  // Rounding errors grow steadily too, but only after the entry has settled.
  [[nodiscard]] bool diverges(std::size_t e, const Track& track) const {
    return !track.is_noisy && track.trend.diverges() &&
           !(track.best && is_within(precision_.tolerance, e, *track.best));
  }

  Approach<S> conclusion(const std::vector<std::unique_ptr<Track>>& tracks, bool has_samples) const {
    Approach<S> found{std::vector(value_of_.size(), Value::unavailable), {}, std::vector<bool>(entries_.size())};
    found.limits.resize(entries_.size());
    for (const std::size_t e : indices()) {
      if (tracks[e] ? !diverges(e, *tracks[e]) : has_samples)
        found.limits[e] = tracks[e] ? tracks[e]->best : Limit<S>{entries_[e], S(0)};
    }
    for (std::size_t i = 0; i < value_of_.size(); ++i) {
      const std::size_t e = value_of_[i];
      const std::optional<Limit<S>>& limit = found.limits[e];
      if (!all_finite(entries_[e])) continue;
      if (tracks[e] && diverges(e, *tracks[e])) {
        found.values[i] = Value::jumps;
      } else if (limit && tracks[e]) {
        const S slack = precision_.rough * tracks[e]->size + precision_.power(0.7) * scale(e, entries_[e]);
        const bool is_close = distance(limit->value, entries_[e]) <= 16 * limit->error + slack;
        const bool is_good = limit->error <= slack;
        found.values[i] = is_close ? Value::continuous : Value::jumps;
        if (!is_good) found.values[i] = Value::unsettled;
      } else if (limit) {
        found.values[i] = Value::continuous;
      }
    }
    for (const std::size_t e : indices()) {
      Value& value = found.values[roles_[e].output];
      found.noisy[e] = tracks[e] && tracks[e]->is_noisy;
      if (value != Value::unsettled || !found.noisy[e]) continue;
      // A wave or a pole on the way looks like rounding errors too, but the value has then come no closer.
      const std::size_t v = value_of_[roles_[e].output];
      const std::optional<Limit<S>>& limit = found.limits[v];
      if (limit && 2 * distance(limit->value, entries_[v]) <= tracks[v]->size) value = Value::swamped;
    }
    return found;
  }

  // If rounding took over on one line, it may have done so unseen on another, from the first sample on.
  [[nodiscard]] bool is_noisy(std::size_t e) const {
    return std::ranges::any_of(approaches_, [&](const Approach<S>& a) { return a.noisy[e]; });
  }

  // Whether the first result needs no mending: it is a value, its output jumps, or a line leads to it.
  [[nodiscard]] bool stands(std::size_t e) const {
    if (roles_[e].degree == 0) return true;
    const auto contradicts = [&](const Approach<S>& a) {
      return a.noisy[e] && a.limits[e] && distance(a.limits[e]->value, entries_[e]) > 4 * a.limits[e]->error;
    };
    if (std::ranges::any_of(approaches_, contradicts)) return false;
    return std::ranges::any_of(approaches_, [&](const Approach<S>& approach) {
      const Value value = approach.values[roles_[e].output];
      const std::optional<Limit<S>>& limit = approach.limits[e];
      if (value != Value::continuous || !limit || !all_finite(entries_[e])) return value == Value::jumps;
      const S slack =
          precision_.tolerance / 4 * magnitude(limit->value) + 1024 * precision_.rounding * units_[roles_[e].output];
      return distance(limit->value, entries_[e]) <= 4 * limit->error + slack && is_within(precision_.rough, e, *limit);
    });
  }

  [[nodiscard]] bool is_defined_nearby(std::size_t output) const {
    return std::ranges::any_of(approaches_,
                               [&](const Approach<S>& a) { return a.values[output] != Value::unavailable; });
  }

  // The estimates that are good enough to count, with the best first.
  [[nodiscard]] std::vector<Limit<S>> estimates(std::size_t e) const {
    std::vector<Limit<S>> all;
    for (const Approach<S>& approach : approaches_) {
      const std::optional<Limit<S>>& limit = approach.limits[e];
      if (approach.values[roles_[e].output] != Value::continuous || !limit || !is_within(precision_.rough, e, *limit))
        continue;
      all.push_back(*limit);
      if (limit->error < all.front().error) std::swap(all.front(), all.back());
    }
    return all;
  }

  // How far an estimate may be from the truth. The error of one that has not settled is itself uncertain.
  [[nodiscard]] S leeway(std::size_t e, const Limit<S>& limit) const {
    return limit.error * S(is_within(precision_.tolerance, e, limit) ? 16 : 512);
  }

  // Whether two lines lead to different numbers, by more than a trifle beside the distance to the first result.
  [[nodiscard]] bool has_kink(std::size_t e) const {
    const std::vector<Limit<S>> all = estimates(e);
    return !is_noisy(e) && std::ranges::any_of(all, [&](const Limit<S>& other) {
      const S gap = distance(other.value, all[0].value);
      return gap > 2 * leeway(e, other) + precision_.tolerance * scale(e, other.value) &&
             !(all_finite(entries_[e]) && gap <= precision_.rough * distance(other.value, entries_[e]));
    });
  }

  [[nodiscard]] std::optional<S> settled_limit(std::size_t e) const {
    const std::vector<Limit<S>> all = estimates(e);
    if (all.empty() || !is_within(precision_.tolerance, e, all[0])) return std::nullopt;
    const S allowed = precision_.tolerance * scale(e, all[0].value);
    S spread = 0;
    for (const Approach<S>& approach : approaches_) {
      if (approach.values[roles_[e].output] == Value::unavailable) continue;
      const std::optional<Limit<S>>& other = approach.limits[e];
      if (!other || distance(other->value, all[0].value) > leeway(e, *other) + allowed) return std::nullopt;
      if (other->error > allowed) continue;
      spread = std::max<S>(spread, distance(other->value, all[0].value));
      // Two estimates of like quality show each other's true error.
      if (other->error <= 4 * all[0].error && distance(other->value, all[0].value) > 2 * allowed) return std::nullopt;
    }
    return all_finite(entries_[e]) && distance(entries_[e], all[0].value) <= std::min<S>(4 * spread, allowed)
               ? entries_[e]
               : all[0].value;
  }

  std::span<const S> x_;
  std::span<S> entries_;
  std::span<const Role> roles_;
  Sampler<S> sample_;
  Precision<S> precision_;
  S length_ = 1;  // Of the longest step on the current line.
  int order_ = 1;
  bool sampled_ = false;
  std::vector<std::size_t> value_of_;  // For each output, its entry of degree 0.
  std::vector<S> units_;
  std::vector<Approach<S>> approaches_;
};

// A size from 1/4 to 1 for each input's step. Neighbours differ widely, so that a line leaves their ties quickly.
// The `mirrored` sizes are in the opposite order.
inline double step_weight(std::size_t input, bool mirrored) {
  const double turns = 0.6180339887498949 * static_cast<double>(input) + 0.93;
  const double place = turns - std::floor(turns);
  return 0.25 + 0.75 * (mirrored ? 1 - place * place : place);
}

// The first line goes up from 0, and otherwise toward 0 by a share of the input: most domains end at 0 or hold it.
template <class S> std::vector<S> usual_direction(std::span<const S> x, Bearing which) {
  std::vector<S> direction(x.size(), S(0));
  for (std::size_t j = 0; j < x.size(); ++j) {
    if (!all_finite(x[j])) continue;
    S scale = x[j] == 0 ? S(1) : S(-x[j]);
    if (which == Bearing::wide && magnitude(x[j]) < 1) scale = S(x[j] < 0 ? -1 : 1);
    if (which == Bearing::opposite) scale = -scale;
    direction[j] = static_cast<S>(step_weight(j, which == Bearing::askew)) * scale;
  }
  return direction;
}

}  // namespace fluxion::FLUXION_DETAIL
