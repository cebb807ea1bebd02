// Explores the surroundings of a special point without leaving the function's domain. A survey is one call that reports
// the outputs and every comparison, each with its derivative along a seed. Two surveys, at the point and beside it,
// show most ties to be harmless. Otherwise more of them lay out the lines along which limits are taken.
#pragma once

#include "fluxion/core/watch.hpp"
#include "limit.hpp"
#include "steering.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class S> struct Survey {
  std::vector<Comparison<S>> comparisons;
  std::vector<std::array<S, 3>> outputs;  // The value, slope and curvature of each, as far as the number has them.
  Sighting sighting;
  bool finished = false;  // It is not if the function threw.
};

template <class S> using Surveyor = FunctionRef<Survey<S>(std::span<const S> point, std::span<const S> seed)>;

template <class S> class Neighbourhood {
 public:
  // Only the inputs that `moves` marks are moved. Derivatives up to `order` are at stake.
  Neighbourhood(std::span<const S> x, const std::vector<bool>& moves, int order, Surveyor<S> survey)
      : x_(x), order_(order), survey_(survey), scales_(x.size(), S(0)) {
    for (std::size_t j = 0; j < x.size(); ++j) {
      if (!moves[j] || !all_finite(x[j])) continue;
      inputs_.push_back(j);
      scales_[j] = x[j] == 0 ? S(1) : magnitude(x[j]);
    }
  }

  // Whether the first result plainly holds. `first` is what its call saw. A survey has derivatives up to `known_order`.
  bool is_harmless(const Sighting& first, int known_order) {
    if (inputs_.empty()) return true;
    direction_ = usual(Bearing::first);
    here_ = survey_(x_, direction_);
    if (!here_.finished) return true;
    // The far side of an equality may be out of bounds, so then inputs are turned one by one.
    if (inputs_.size() == 1 || !ties(here_, Test::equality)) turn_round_if_better();
    if (crossings(here_, Test::ordering) > 0 && inputs_.size() > 1) steer_first_line();

    const S full_step = precision_.power(order_ == 1 ? 0.31 : 0.25);
    step_ = std::min<S>(full_step, room(here_));
    beside_ = survey_(along(direction_, step_), direction_);
    if (!beside_.finished || beside_.outputs.size() != here_.outputs.size()) return false;
    // A function that remembers its last point ties in one call and not in another.
    if ((first.own_tie && !here_.sighting.tie) || (here_.sighting.tie && !ties(here_))) return false;
    if (first_difference() == here_.comparisons.size() && here_.comparisons.size() == beside_.comparisons.size() &&
        here_.sighting.poles == beside_.sighting.poles)
      return is_defined(beside_);
    return order_ <= known_order && step_ == full_step && !may_cancel() && slopes_hold();
  }

  // Whether a second call at a point gives the tangents of the first.
  [[nodiscard]] bool function_remembers() const {
    if (!beside_.finished || !ties(here_, Test::equality)) {
      if (!beside_.finished || here_.sighting.tie) return false;
    }
    const std::vector<S> point = along(direction_, step_ / 2);
    const Survey<S> once = survey_(point, direction_);
    const Survey<S> again = survey_(point, std::vector<S>(x_.size(), S(0)));
    return again.finished && once.finished && again.sighting.tie &&
           std::ranges::any_of(again.outputs, [](const auto& y) { return all_finite(y[1]) && y[1] != 0; });
  }

  // Whether the function refused the step for being off an exact value, such as a whole number.
  [[nodiscard]] bool is_isolated() const {
    return beside_.finished || (!beside_.comparisons.empty() && beside_.comparisons.back().test == Test::equality);
  }

  // As Lines. Call `is_harmless` first.
  std::optional<Line<S>> line(Bearing which) {
    if (which == Bearing::first) {
      const bool is_cramped = room(here_) * 64 < longest_ || crossings(here_, Test::selection) > 0;
      if (is_cramped && !is_steered_ && inputs_.size() > 1) {
        steer_first_line();
        step_ = std::min<S>(step_, room(here_));
        beside_ = survey_(along(direction_, step_), direction_);
      }
      return measured(direction_, here_);
    }
    if (which == Bearing::opposite) find_limits_of_domain();
    std::vector<S> direction = which == Bearing::opposite ? opposite() : usual(which);
    if (which == Bearing::askew && inputs_.size() == 1) return std::nullopt;
    if (which != Bearing::wide) steer<S>(direction, domain_, scales_);
    if (is_along(direction)) return std::nullopt;
    const Survey<S> start = survey_(x_, direction);
    if (!start.finished || leaves_domain(direction, start)) return std::nullopt;
    return measured(direction, start);
  }

 private:
  using Indices = std::vector<std::size_t>;

  [[nodiscard]] std::vector<S> usual(Bearing which) const {
    std::vector<S> direction = usual_direction(x_, which);
    for (std::size_t j = 0; j < x_.size(); ++j) direction[j] *= S(scales_[j] == 0 ? 0 : 1);
    return direction;
  }

  [[nodiscard]] std::vector<S> along(const std::vector<S>& direction, const S& step) const {
    std::vector<S> point(x_.begin(), x_.end());
    for (const std::size_t j : inputs_) point[j] += step * direction[j];
    return point;
  }

  [[nodiscard]] bool is_along(const std::vector<S>& direction) const {
    return std::ranges::all_of(inputs_, [&](std::size_t j) {
      return magnitude<S>(direction[j] - direction_[j]) <= precision_.rough * scales_[j];
    });
  }

  // A margin that is only a rounding error counts as a tie.
  [[nodiscard]] bool is_tied(const Comparison<S>& c) const {
    return c.margin == 0 || (all_finite(c.rate) && magnitude(c.margin) <= negligible_ * magnitude(c.rate));
  }
  [[nodiscard]] bool is_crossed(const Comparison<S>& c) const { return is_tied(c) && c.rate < 0; }

  [[nodiscard]] bool ties(const Survey<S>& survey, std::optional<Test> test = std::nullopt) const {
    return std::ranges::any_of(survey.comparisons,
                               [&](const auto& c) { return (!test || c.test == *test) && is_tied(c); });
  }
  [[nodiscard]] std::ptrdiff_t crossings(const Survey<S>& survey, Test test) const {
    return std::ranges::count_if(survey.comparisons, [&](const auto& c) { return c.test == test && is_crossed(c); });
  }

  // How far it is safe to go on from a survey. A quarter of each margin allows for one that curves.
  [[nodiscard]] S room(const Survey<S>& survey) const {
    S room = 1;
    for (const Comparison<S>& c : survey.comparisons) {
      if (c.test != Test::equality && c.rate < 0 && !is_tied(c) && all_finite(c.rate) && c.margin < -4 * c.rate * room)
        room = c.margin / (-4 * c.rate);
    }
    return room;
  }

  // The first tied ordering decides, and failing that the majority of selections.
  void turn_round_if_better() {
    std::ptrdiff_t votes = 0;
    for (const Comparison<S>& c : here_.comparisons) {
      if (c.test == Test::equality || !is_tied(c) || c.rate == 0) continue;
      if (c.test == Test::ordering) {
        votes = c.rate < 0 ? 1 : 0;
        break;
      }
      votes += c.rate < 0 ? 1 : -1;
    }
    if (votes <= 0 || (ties(here_, Test::equality) && !ties(here_, Test::ordering))) return;
    for (S& entry : direction_) entry = -entry;
    for (Comparison<S>& c : here_.comparisons) c.rate = -c.rate;
    for (auto& output : here_.outputs) output[1] = -output[1];
  }

  // The comparisons of a survey that move and pass a test.
  template <class Passes> static void gather(Indices& indices, const Survey<S>& survey, const Passes& passes) {
    for (std::size_t k = 0; k < survey.comparisons.size(); ++k) {
      if (survey.comparisons[k].rate != 0 && passes(survey.comparisons[k])) indices.push_back(k);
    }
  }

  // The walls of some comparisons of a survey at a point.
  std::vector<Wall<S>> walls(std::span<const S> point, const Survey<S>& survey, const Indices& indices) const {
    if (indices.empty()) return {};
    return find_walls<S>(indices.size(), inputs_, scales_, [&](const std::vector<S>& seed) {
      const Survey<S> seeded = survey_(point, seed);
      std::vector<S> rates;
      if (seeded.comparisons.size() != survey.comparisons.size()) return rates;
      for (const std::size_t k : indices) rates.push_back(seeded.comparisons[k].rate);
      return rates;
    });
  }

  // Keeps the tied orderings, then the tied selections, and then away from the comparisons that would leave no room.
  void steer_first_line() {
    gather(steered_, here_, [&](const auto& c) { return c.test == Test::ordering && is_tied(c); });
    gather(steered_, here_, [&](const auto& c) { return c.test == Test::selection && is_tied(c); });
    gather(steered_, here_, [&](const auto& c) {
      return c.test != Test::equality && !is_tied(c) && 16 * c.margin < longest_ * magnitude(c.rate);
    });
    walls_ = walls(x_, here_, steered_);
    direction_ = usual(Bearing::first);
    steer<S>(direction_, walls_, scales_);
    here_ = survey_(x_, direction_);
    is_steered_ = true;
  }

  // The other lines must keep the orderings that the first one keeps, and those that it meets after a shortcut.
  void find_limits_of_domain() {
    gather(kept_here_, here_, [&](const auto& c) { return c.test == Test::ordering && is_tied(c) && c.rate > 0; });
    if (is_steered_) {
      for (std::size_t k = 0; k < steered_.size(); ++k) {
        if (std::ranges::binary_search(kept_here_, steered_[k])) domain_.push_back(walls_[k]);
      }
    } else {
      domain_ = walls(x_, here_, kept_here_);
    }

    gather(kept_beside_, beside_, [&](const auto& c) {
      return c.test == Test::ordering && 4 * magnitude<S>(c.margin - step_ * c.rate) < c.margin;
    });
    // The function has now been seen to work with both outcomes of the first comparison that differs.
    std::erase_if(kept_beside_, [last = first_difference()](std::size_t k) { return k <= last; });
    if (!beside_.finished) kept_beside_.clear();
    for (Wall<S>& wall : walls(along(direction_, step_), beside_, kept_beside_)) domain_.push_back(std::move(wall));
  }

  [[nodiscard]] bool leaves_domain(const std::vector<S>& direction, const Survey<S>& start) const {
    const auto falls = [](const Survey<S>& survey, const Indices& kept) {
      return std::ranges::any_of(
          kept, [&](std::size_t k) { return k >= survey.comparisons.size() || survey.comparisons[k].rate < 0; });
    };
    return falls(start, kept_here_) ||
           (!kept_beside_.empty() && falls(survey_(along(direction_, step_), direction), kept_beside_));
  }

  // A shortcut at a number other than 0 may mark the end of a table that the function indexes by a plain number. So
  // such an input goes to its other side only if there is a sign of a kink.
  [[nodiscard]] std::vector<S> opposite() const {
    const auto passes_here = [&](const auto& c) { return c.test == Test::selection && c.margin < 2 * step_ * c.rate; };
    const auto stands_still = [&](const auto& c) { return is_tied(c) && c.rate == 0; };
    const bool may_kink = !is_defined(beside_) || !ties(here_, Test::equality) ||
                          here_.sighting.poles != beside_.sighting.poles ||
                          std::ranges::any_of(beside_.comparisons, passes_here) ||
                          std::ranges::count_if(here_.comparisons, stands_still) >
                              std::ranges::count_if(beside_.comparisons, stands_still);
    std::vector<S> direction = direction_;
    for (const std::size_t j : inputs_) direction[j] *= S(may_kink || x_[j] == 0 ? -1 : 1);
    return direction;
  }

  // Goes out along a direction in growing steps, each of which the survey before it has shown to be safe.
  Line<S> measured(const std::vector<S>& direction, const Survey<S>& start) const {
    Line<S> line{direction, std::min<S>(precision_.power(0.31), room(start)),
                 crossings(start, Test::ordering) + crossings(start, Test::selection) == 0};
    for (int count = 0; count < 12 && line.reach < longest_; ++count) {
      const Survey<S> survey = survey_(along(direction, line.reach), direction);
      const auto bounds = [](const auto& c) { return c.test != Test::equality && c.rate != 0; };
      if (!survey.finished) break;
      if (std::ranges::none_of(survey.comparisons, bounds)) return line.reach = longest_, line;
      const S further = room(survey);
      const S most =
          line.reach * (line.reach < precision_.rough ? std::max<S>(3, precision_.rough / 16 / line.reach) : S(3));
      line.reach += std::min(further, most);
      if (4 * further < line.reach) break;
    }
    return line;
  }

  [[nodiscard]] std::size_t first_difference() const {
    const auto same = [](const auto& a, const auto& b) { return a.test == b.test && a.outcome == b.outcome; };
    return static_cast<std::size_t>(std::ranges::mismatch(here_.comparisons, beside_.comparisons, same).in1 -
                                    here_.comparisons.begin());
  }

  [[nodiscard]] static bool is_defined(const Survey<S>& survey) {
    return survey.finished && std::ranges::any_of(survey.outputs, [](const auto& y) { return all_finite(y[0]); });
  }

  // Whether the step leaves a shortcut by so little that what it guards, such as u - sin(u), may round to nothing and
  // so agree with it. The margin of a loop that has converged moves less still.
  [[nodiscard]] bool may_cancel() const {
    const std::size_t k = first_difference();
    if (k == here_.comparisons.size() || here_.comparisons[k].test != Test::equality) return false;
    const S rate = magnitude(here_.comparisons[k].rate);
    return rate > precision_.power(0.38) && rate * step_ < precision_.power(0.42);
  }

  // By the trapezoid rule, the change in each order is the mean of the next order at both ends, times the step.
  [[nodiscard]] bool slopes_hold() const {
    for (std::size_t i = 0; i < here_.outputs.size(); ++i) {
      const auto& [a, b] = std::pair{here_.outputs[i], beside_.outputs[i]};
      for (std::size_t k = 1; std::cmp_less_equal(k, order_) && all_finite(a[0]); ++k) {
        if (!all_finite(a[k]) || !all_finite(b[k]) || !all_finite(b[k - 1])) return false;
        const S change = magnitude<S>(b[k] - a[k]);
        const S allowed = precision_.tolerance / 8 * std::min<S>(1, magnitude(a[k]) + change / step_);
        const S miss = magnitude<S>((b[k - 1] - a[k - 1]) / step_ - (a[k] + b[k]) / 2);
        const S noise = precision_.rounding * magnitude(a[k - 1]) / step_;
        if (change > allowed && miss + noise > allowed) return false;
        // A slope that stays while the value does not follow it is the far side of a steep rise.
        if (miss > allowed + 64 * noise) return false;
      }
    }
    return true;
  }

  std::span<const S> x_;
  int order_;
  Surveyor<S> survey_;
  Precision<S> precision_;
  S negligible_ = precision_.power(0.8);
  S longest_ = LimitFinder<S>::longest_step(precision_, order_);
  Indices inputs_;         // Those that move.
  std::vector<S> scales_;  // 0 for the others.

  std::vector<S> direction_;  // Of the first line.
  S step_ = 0;
  Survey<S> here_, beside_;  // At the point, and a step along the first line.

  bool is_steered_ = false;
  Indices steered_, kept_here_, kept_beside_;
  std::vector<Wall<S>> walls_, domain_;
};

}  // namespace fluxion::FLUXION_DETAIL
