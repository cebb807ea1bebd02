// The objective and the constraints are recorded as one program, whose first output is the objective.
#pragma once

#include <IpTNLP.hpp>

#include "fluxion/program/program.hpp"

namespace fluxion {

/// Either may be infinite. Equal ones make an equation.
struct Bounds {
  double lower = -std::numeric_limits<double>::infinity(), upper = std::numeric_limits<double>::infinity();
};

/// Minimises objective(x) with x and constraints(x) within their bounds. Both take a std::vector of any number type.
class IpoptProblem : public Ipopt::TNLP {
  using Index = Ipopt::Index;

 public:
  struct Solution {
    double objective = 0;
    std::vector<double> x, multipliers;
  };

  template <class Objective, class Constraints>
  IpoptProblem(Objective objective, Constraints constraints, std::vector<double> start,
               std::vector<Bounds> variable_bounds, std::vector<Bounds> constraint_bounds)
      : start_(std::move(start)),
        variable_bounds_(std::move(variable_bounds)),
        constraint_bounds_(std::move(constraint_bounds)),
        record_([objective, constraints](std::span<const double> x) mutable {
          const auto both = [&]<class X>(const std::vector<X>& point) {
            std::vector<X> outputs{X(objective(point))};
            for (const auto& constraint : constraints(point)) outputs.emplace_back(constraint);
            return outputs;
          };
          return record(both, std::vector(x.begin(), x.end()));
        }),
        program_(record_(start_)),
        weights_(program_.outputs(), 1) {
    if (variable_bounds_.size() != start_.size())
      detail::fail<std::invalid_argument>("there are ", start_.size(), " variables but bounds for ",
                                          variable_bounds_.size());
    if (constraint_bounds_.size() + 1 != program_.outputs())
      detail::fail<std::invalid_argument>("there are ", program_.outputs() - 1, " constraints but bounds for ",
                                          constraint_bounds_.size());
    const auto& large = program_.tiers().large();
    held_ = {entries_of(large.plan(1)->by_column, 1), entries_of(large.plan(2)->by_column, 0)};
  }

  /// Where Ipopt stopped.
  [[nodiscard]] const Solution& solution() const { return solution_; }
  /// Why the problem stopped Ipopt, if it did.
  [[nodiscard]] const std::string& error() const { return error_; }

  bool get_nlp_info(Index& n, Index& m, Index& jacobian_entries, Index& hessian_entries,
                    IndexStyleEnum& style) override {
    n = static_cast<Index>(start_.size());
    m = static_cast<Index>(constraint_bounds_.size());
    jacobian_entries = static_cast<Index>(held_[0].size());
    hessian_entries = static_cast<Index>(held_[1].size());
    style = C_STYLE;
    return true;
  }

  bool get_bounds_info(Index /*n*/, double* x_lower, double* x_upper, Index /*m*/, double* g_lower,
                       double* g_upper) override {
    for (const auto& [lower, upper] : variable_bounds_) *x_lower++ = lower, *x_upper++ = upper;
    for (const auto& [lower, upper] : constraint_bounds_) *g_lower++ = lower, *g_upper++ = upper;
    return true;
  }

  bool get_starting_point(Index /*n*/, bool /*wants_x*/, double* x, bool wants_z, double* /*z_lower*/,
                          double* /*z_upper*/, Index /*m*/, bool wants_multipliers, double* /*multipliers*/) override {
    if (x != nullptr) std::ranges::copy(start_, x);
    return !wants_z && !wants_multipliers;
  }

  bool eval_f(Index /*n*/, const double* x, bool /*is_new*/, double& objective) override {
    objective = values_at(x)[0];
    return true;
  }

  bool eval_g(Index /*n*/, const double* x, bool /*is_new*/, Index m, double* constraints) override {
    std::copy_n(values_at(x).begin() + 1, m, constraints);
    return true;
  }

  bool eval_grad_f(Index n, const double* x, bool /*is_new*/, double* gradient) override {
    const SparseMatrix<double>& slopes = slopes_at(x);
    for (Index j = 0; j < n; ++j) gradient[j] = slopes(0, j);
    return true;
  }

  bool eval_jac_g(Index /*n*/, const double* x, bool /*is_new*/, Index /*m*/, Index /*entries*/, Index* rows,
                  Index* columns, double* values) override {
    values == nullptr ? list(held_[0], rows, columns) : copy(slopes_at(x), 1, held_[0], values, "Jacobian");
    return true;
  }

  bool eval_h(Index /*n*/, const double* x, bool /*is_new*/, double objective_weight, Index m,
              const double* multipliers, bool /*are_new*/, Index /*entries*/, Index* rows, Index* columns,
              double* values) override {
    if (values == nullptr) return list(held_[1], rows, columns), true;
    weights_[0] = objective_weight;
    std::copy_n(multipliers, m, weights_.begin() + 1);
    replay(x, [&](std::span<const double> point) { program_.sparse_hessian(point, weights_, second_); });
    copy(second_.hessian, 0, held_[1], values, "Hessian");
    return true;
  }

  void finalize_solution(Ipopt::SolverReturn /*status*/, Index n, const double* x, const double* /*z_lower*/,
                         const double* /*z_upper*/, Index m, const double* /*constraints*/, const double* multipliers,
                         double objective, const Ipopt::IpoptData* /*data*/,
                         Ipopt::IpoptCalculatedQuantities* /*quantities*/) override {
    solution_ = {objective, {x, x + n}, {multipliers, multipliers + m}};
  }

 private:
  using Entries = std::vector<std::pair<Index, Index>>;  // A column and a row each, in order.

  // Those from `first_row` on, which becomes row 0.
  static Entries entries_of(const detail::Lists& by_column, int first_row) {
    Entries entries;
    for (std::size_t j = 0; j < by_column.size(); ++j) {
      for (std::size_t k = by_column.start(j); k < by_column.start(j + 1); ++k) {
        if (by_column.entries[k] >= first_row)
          entries.emplace_back(static_cast<Index>(j), by_column.entries[k] - first_row);
      }
    }
    return entries;
  }

  static void list(const Entries& entries, Index* rows, Index* columns) {
    for (const auto& [column, row] : entries) *rows++ = row, *columns++ = column;
  }

  // After a new recording, the matrix may have other entries than Ipopt holds.
  void copy(const SparseMatrix<double>& matrix, int first_row, const Entries& held, double* values, const char* name) {
    std::fill_n(values, held.size(), 0.0);
    const detail::Lists& by_column = detail::SparseAccess::by_column(matrix);
    std::size_t place = 0;
    for (std::size_t j = 0; j < by_column.size(); ++j) {
      for (std::size_t k = by_column.start(j); k < by_column.start(j + 1); ++k) {
        const std::pair entry(static_cast<Index>(j), by_column.entries[k] - first_row);
        if (entry.second < 0 || matrix.values()[k] == 0) continue;
        while (place < held.size() && held[place] < entry) ++place;
        if (place == held.size() || held[place] != entry)
          stop("fluxion: a branch has changed, and the " + std::string(name) + " now needs the entry (" +
               std::to_string(entry.second) + ", " + std::to_string(j) +
               "), which is outside the structure that Ipopt holds. Write the branch with `choose`, `min` or `max`");
        values[place] = matrix.values()[k];
      }
    }
  }

  // Ipopt prints the message of an exception only if it is of its own kind.
  [[noreturn]] void stop(std::string message) {
    error_ = std::move(message);
    throw Ipopt::IpoptException(error_, __FILE__, __LINE__);  // NOLINT(*-exception-baseclass)
  }

  template <class Use> void replay(const double* x, const Use& use) try {
    const std::span point(x, start_.size());
    try {
      use(point);
    } catch (const BranchChanged&) {
      program_ = record_(point);
      if (program_.outputs() != weights_.size())
        detail::fail<std::length_error>("the number of constraints has changed");
      use(point);
    }
  } catch (const std::exception& error) {
    stop(error.what());
  }

  // Runs `use` unless it last ran at the same point.
  template <class Use> void once_at(std::vector<double>& last, const double* x, const Use& use) {
    if (!last.empty() && std::equal(last.begin(), last.end(), x)) return;
    last.clear();
    replay(x, use);
    last.assign(x, x + start_.size());
  }

  const std::vector<double>& values_at(const double* x) {
    once_at(valued_at_, x, [&](std::span<const double> point) { values_ = program_.value(point); });
    return values_;
  }

  const SparseMatrix<double>& slopes_at(const double* x) {
    once_at(sloped_at_, x, [&](std::span<const double> point) { program_.sparse_jacobian(point, first_); });
    return first_.jacobian;
  }

  std::vector<double> start_;
  std::vector<Bounds> variable_bounds_, constraint_bounds_;
  std::function<Program<double>(std::span<const double>)> record_;
  Program<double> program_;
  std::vector<double> weights_;
  std::array<Entries, 2> held_;  // The structures of the constraints' Jacobian and of the Hessian.

  std::vector<double> valued_at_, sloped_at_, values_;
  SparseJacobianResult<double> first_;
  SparseHessianResult<double> second_;
  Solution solution_;
  std::string error_;
};

}  // namespace fluxion
