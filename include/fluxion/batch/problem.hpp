// A function with its points and their data, evaluated one point at a time.
#pragma once

#include "datum.hpp"
#include "fluxion/drivers/hessian.hpp"
#include "fluxion/drivers/kept.hpp"
#include "layout.hpp"

namespace fluxion::FLUXION_DETAIL {

// Stands for one point at every index.
template <class P> struct Shared {
  const P* point;
  const P& operator[](std::size_t /*index*/) const { return *point; }
};

// A result to refill: one that this thread keeps, unless it needs no memory or may change its precision.
template <class T, class Result, class Use> FLUXION_CONDUIT void with_result(const Use& use) {
  if constexpr (std::is_trivially_destructible_v<Result> || !std::floating_point<T>) {
    Result result;
    use(result);
  } else {
    use(*Kept<Result>());
  }
}

template <class F, class Points, class Data> class Problem {
  using Given = std::remove_cvref_t<decltype(std::declval<const Points&>()[0])>;
  static_assert(Real<Given> || Point<Given>, "fluxion: each point of a batch is a number or a container of numbers");

 public:
  using D = std::remove_cvref_t<decltype(std::declval<const Data&>()[0])>;
  static constexpr bool has_data = !std::same_as<D, NoData>;
  using P = std::conditional_t<Real<Given>, Scalars<Given, 1>, Given>;

 private:
  using S = Common<Element<P>>;
  static constexpr bool lifts = takes_lifted<F, Dual<S>, P, D>();
  using Bound = std::conditional_t<has_data, std::conditional_t<lifts, WithLiftedDatum<F, D>, WithDatum<F, D>>, F&>;
  using Alone = Chunked<automatic, std::remove_reference_t<Bound>, P>;
  static constexpr std::size_t extent = Kind<P>::extent;

 public:
  using T = typename Alone::Primal;
  using Output = typename Alone::Output;

  using Callable = F;
  static constexpr bool is_shared = std::same_as<Points, Shared<P>>;

  // Whether the function takes the tracing number X.
  template <class X> static consteval bool is_traceable() {
    if constexpr (SimdElement<T> && !Concrete<F> && (lifts || !has_data))
      return is_callable<P, std::remove_reference_t<Bound>, Holder<X, P>>();
    return false;
  }

  Problem(F& f, const Points& points, const Data& data, std::size_t count)
      : f_(&f), points_(&points), data_(&data), count_(count) {
    inputs_ = extent;
    if constexpr (extent == dynamic) {
      inputs_ = count == 0 ? 0 : length(point(0));
      for (std::size_t p = 0; p < count; ++p) {
        if (length(point(p)) != inputs_)
          fail<std::invalid_argument>("point ", p, " has ", length(point(p)), " entries but point 0 has ", inputs_);
      }
    }
    if constexpr (Kind<Output>::extent == dynamic) {
      outputs_ = 0;
      if (count > 0) with_jacobian(0, [&](const auto& result) { outputs_ = length(result.value); });
    }
  }

  [[nodiscard]] F& function() const { return *f_; }
  [[nodiscard]] const Points& points() const { return *points_; }
  [[nodiscard]] const Data& data() const { return *data_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t inputs() const { return extent == dynamic ? inputs_ : extent; }
  [[nodiscard]] std::size_t outputs() const {
    return Kind<Output>::extent == dynamic ? outputs_ : Kind<Output>::extent;
  }

  template <int Order> [[gnu::noinline]] void alone(std::size_t first, std::size_t end, const Layout<T> layout) const {
    for (std::size_t p = first; p < end; ++p) {
      if constexpr (Order == 1) {
        jacobian_at(p, layout.at(p));
      } else {
        hessian_at(p, layout.at(p));
      }
    }
  }

  FLUXION_CONDUIT void check_outputs(std::size_t now) const {
    if (now != outputs())
      fail<std::length_error>("the function returned ", outputs(), " outputs at one point and ", now, " at another");
  }

 private:
  [[nodiscard]] FLUXION_CONDUIT decltype(auto) point(std::size_t p) const {
    if constexpr (Real<Given>) {
      return P{{(*points_)[p]}};
    } else {
      return (*points_)[p];
    }
  }

  // Calls use(function, point).
  template <class Use> FLUXION_CONDUIT void at_point(std::size_t p, const Use& use) const {
    if constexpr (has_data) {
      const D& datum = (*data_)[p];
      const Bound bound{f_, &datum};
      use(bound, point(p));
    } else {
      use(*f_, point(p));
    }
  }

  FLUXION_CONDUIT void jacobian_at(std::size_t p, const Destination<T>& to) const {
    with_jacobian(p, [&](const auto& result) FLUXION_CONDUIT_LAMBDA {
      check_outputs(length(result.value));
      const auto slopes = strided(result.jacobian);
      for (std::size_t i = 0; i < outputs(); ++i) {
        to.values[i * to.value_step] = at(result.value, i);
        for (std::size_t j = 0; j < inputs(); ++j) to.slopes(i, j) = slopes(i, j);
      }
    });
  }

  void hessian_at(std::size_t p, const Destination<T>& to) const {
    at_point(p, [&](auto& f, const auto& x) {
      with_result<T, decltype(hessian(f, x))>([&](auto& result) {
        hessian(f, x, result);
        *to.values = result.value;
        for (std::size_t j = 0; j < inputs(); ++j) to.slopes(0, j) = result.gradient.data()[j];
        for (std::size_t k = 0; k < inputs() * inputs(); ++k) to.curvatures[k * run_length] = result.hessian.data()[k];
      });
    });
  }

  template <class Use> FLUXION_CONDUIT void with_jacobian(std::size_t p, const Use& use) const {
    at_point(p, [&](auto& f, const P& x) FLUXION_CONDUIT_LAMBDA {
      with_result<T, decltype(jacobian(f, x))>([&](auto& result)
                                                   FLUXION_CONDUIT_LAMBDA { use(jacobian(f, x, result)); });
    });
  }

  F* f_;
  const Points* points_;
  const Data* data_;
  std::size_t count_, inputs_ = 0, outputs_ = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
