// The results of a batch.
#pragma once

#include "workload.hpp"

namespace fluxion {

/// A number, a vector or a matrix for each point, by `Rank` 0, 1 or 2.
template <Real T, std::size_t Rank> class PerPoint {
 public:
  /// One entry of this many points lies side by side, so that lanes store it whole.
  static constexpr std::size_t run = detail::run_length;

  [[nodiscard]] std::size_t points() const { return points_; }
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t cols() const { return columns_; }

  template <std::integral P, std::integral... Indices>
    requires(sizeof...(Indices) == Rank)
  const T& operator()(P point, Indices... indices) const {
    if (static_cast<std::size_t>(point) >= points_)
      detail::fail<std::out_of_range>("point ", point, " is outside a batch of ", points_);
    const std::array<std::ptrdiff_t, 2> at{static_cast<std::ptrdiff_t>(indices)...};
    detail::check_entry(at[0], at[1], rows_, columns_);
    return entries_[offset(static_cast<std::size_t>(point)) +
                    (static_cast<std::size_t>(at[0]) * columns_ + static_cast<std::size_t>(at[1])) * run];
  }

  /// The entries are unspecified afterwards.
  void resize(std::size_t points, std::size_t rows = 1, std::size_t columns = 1) {
    entries_.resize((points + run - 1) / run * run * rows * columns);
    points_ = points;
    rows_ = rows;
    columns_ = columns;
  }

  /// A point's first entry. The others follow row by row, `run` apart.
  [[nodiscard]] T* data(std::size_t point) { return entries_.data() + offset(point); }

 private:
  [[nodiscard]] std::size_t offset(std::size_t point) const {
    return point / run * run * rows_ * columns_ + point % run;
  }

  std::conditional_t<std::floating_point<T>, detail::AlignedVector<T>, std::vector<T>> entries_;
  std::size_t points_ = 0, rows_ = 0, columns_ = 0;
};

template <Real T> struct GradientBatch {
  PerPoint<T, 0> value;
  PerPoint<T, 1> gradient;
};

template <Real T> struct JacobianBatch {
  PerPoint<T, 1> value;
  PerPoint<T, 2> jacobian;
};

template <Real T> struct HessianBatch {
  PerPoint<T, 0> value;
  PerPoint<T, 1> gradient;
  PerPoint<T, 2> hessian;
};

}  // namespace fluxion
