// Products and linear maps of taped matrices. Each is one operation of the tape, run by plain kernels in both
// directions.
#pragma once

#include "fluxion/numbers/taped.hpp"
#include "members.hpp"

namespace fluxion::FLUXION_DETAIL {

using ConstMapped = Eigen::Map<const Eigen::MatrixXd>;
using Mapped = Eigen::Map<Eigen::MatrixXd>;

// A matrix operation pays for its set-up from this many scalar ones. It also needs this thread to have the tape.
inline constexpr Eigen::Index fewest_as_one = 256;

template <class X> bool pays_as_one(Eigen::Index scalar_operations) {
  return scalar_operations >= fewest_as_one && Algebra<X>::Tape::current() != nullptr;
}

// Returns an operand's values. If any of its entries moves, it also appends their places, column by column.
template <class X, class M> auto take_apart(const M& matrix, std::vector<Place>& places) {
  if constexpr (Plain<typename M::Scalar>) {
    return Eigen::MatrixX<Scalar<X>>(matrix.template cast<Scalar<X>>());
  } else {
    auto& tape = *Algebra<X>::Tape::current();
    Eigen::MatrixX<Scalar<X>> values(matrix.rows(), matrix.cols());
    const std::size_t before = places.size();
    places.resize(before + static_cast<std::size_t>(matrix.size()));
    Place* const to = places.data() + before;
    Place any = 0;
    for (Eigen::Index outer = 0; outer < matrix.outerSize(); ++outer) {
      for (Eigen::Index inner = 0; inner < matrix.innerSize(); ++inner) {
        const Eigen::Index k = M::IsRowMajor ? outer + inner * matrix.rows() : inner + outer * matrix.rows();
        const X& x = matrix.coeffByOuterInner(outer, inner);
        values.data()[k] = x.primal();
        any |= to[k] = Algebra<X>::place(x, tape);
      }
    }
    if (any == 0) places.resize(before);
    return values;
  }
}

// The numbers with these values that are the results of an operation.
template <class X>
Eigen::MatrixX<X> results_of(std::unique_ptr<MatrixOperation> operation, const Eigen::MatrixX<Scalar<X>>& values) {
  if (operation->operands.empty() || values.size() == 0) return values.template cast<X>();
  const TapeId first =
      Algebra<X>::Tape::current()->append(std::move(operation), static_cast<std::size_t>(values.size()));
  return Eigen::MatrixX<X>::NullaryExpr(values.rows(), values.cols(), [&](Eigen::Index k) {
    return Algebra<X>::at_entry(values(k), first + static_cast<TapeId>(k));
  });
}

// C = A B. The operands are the entries of A if it moves, then those of B if it moves.
class TapedProduct final : public MatrixOperation {
 public:
  Eigen::MatrixXd a, b;
  bool a_moves = false, b_moves = false;

  // dC = dA B + A dB
  void push_forward(const double* tangents, double* result_tangents) const override {
    Mapped dc(result_tangents, a.rows(), b.cols());
    dc.setZero();
    if (a_moves) dc.noalias() += like_a(tangents) * b;
    if (b_moves) dc.noalias() += a * like_b(tangents);
  }

  // The adjoint of A is that of C times B', and the adjoint of B is A' times that of C.
  void pull_back(const double* result_adjoints, double* adjoints) const override {
    pull_back(result_adjoints, a, b, adjoints);
  }

  bool curvature(const double* result_adjoints, const double* tangents, double* added) const override {
    if (a_moves && b_moves) pull_back(result_adjoints, like_a(tangents), like_b(tangents), added);
    return a_moves && b_moves;
  }

 private:
  using View = Eigen::Ref<const Eigen::MatrixXd>;

  void pull_back(const double* result_adjoints, const View& left, const View& right, double* adjoints) const {
    const ConstMapped of_c(result_adjoints, a.rows(), b.cols());
    if (a_moves && b.cols() == 1) {
      Mapped(adjoints, a.rows(), a.cols()).noalias() = of_c.col(0) * right.col(0).transpose();
    } else if (a_moves) {
      Mapped(adjoints, a.rows(), a.cols()).noalias() = of_c * right.transpose();
    }
    if (b_moves) Mapped(adjoints + start_of_b(), b.rows(), b.cols()).noalias() = left.transpose() * of_c;
  }

  [[nodiscard]] Eigen::Index start_of_b() const { return a_moves ? a.size() : 0; }
  [[nodiscard]] ConstMapped like_a(const double* entries) const { return {entries, a.rows(), a.cols()}; }
  [[nodiscard]] ConstMapped like_b(const double* entries) const { return {entries + start_of_b(), b.rows(), b.cols()}; }
};

// Empty unless the product is finite: plain kernels know nothing of zero tangents that stay zero.
template <class X, class A, class B> [[gnu::noinline]] Eigen::MatrixX<X> taped_product(const A& a, const B& b) {
  auto product = std::make_unique<TapedProduct>();
  Eigen::MatrixX<Scalar<X>> left = take_apart<X>(a, product->operands);
  const std::size_t of_a = product->operands.size();
  Eigen::MatrixX<Scalar<X>> right = take_apart<X>(b, product->operands);
  const Eigen::MatrixX<Scalar<X>> values = left * right;
  if (!values.unaryExpr([](Scalar<X> value) { return finite_bits(value); }).all()) return {};
  product->a_moves = of_a > 0;
  product->b_moves = product->operands.size() > of_a;
  if constexpr (std::same_as<Scalar<X>, double>) {
    product->a.swap(left);
    product->b.swap(right);
  } else {
    product->a = left.template cast<double>();
    product->b = right.template cast<double>();
  }
  return results_of<X>(std::move(product), values);
}

// A linear map of plain columns, given with its transpose. Both must own what they use, since the sweeps come later.
template <class T, class Map, class Transposed> class TapedMap final : public MatrixOperation {
 public:
  TapedMap(Map map, Transposed transposed, Eigen::Index columns)
      : map_(std::move(map)), transposed_(std::move(transposed)), columns_(columns) {}

  void push_forward(const double* tangents, double* result_tangents) const override {
    apply(map_, tangents, operands.size(), result_tangents);
  }
  void pull_back(const double* result_adjoints, double* adjoints) const override {
    apply(transposed_, result_adjoints, results, adjoints);
  }

 private:
  // In units of the largest entry, since the map may work in float.
  // NOLINTNEXTLINE(*-non-const-parameter): a map writes through `to`.
  template <class Which> void apply(const Which& map, const double* from, std::size_t size, double* to) const {
    const ConstMapped given(from, static_cast<Eigen::Index>(size) / columns_, columns_);
    const double largest = given.cwiseAbs().maxCoeff();
    const double unit = std::same_as<T, float> && normal_bits(largest) ? largest : 1;
    const Eigen::MatrixX<T> scaled = (given / unit).template cast<T>();
    const Eigen::MatrixX<T> image =
        columns_ == 1 ? Eigen::MatrixX<T>(map(Eigen::VectorX<T>(scaled))) : Eigen::MatrixX<T>(map(scaled));
    Mapped(to, image.rows(), image.cols()) = image.template cast<double>() * unit;
  }

  Map map_;
  Transposed transposed_;
  Eigen::Index columns_;
};

// Numbers with primal 0, whose derivatives are the map's image of those of each column. The image has `rows` rows.
template <class Map, class Transposed, class M, class X = typename M::Scalar>
[[gnu::noinline]] Eigen::MatrixX<X> taped_map(const Map& map, const Transposed& transposed, const M& matrix,
                                              Eigen::Index rows) {
  auto operation = std::make_unique<TapedMap<Scalar<X>, Map, Transposed>>(map, transposed, matrix.cols());
  take_apart<X>(matrix, operation->operands);
  return results_of<X>(std::move(operation), Eigen::MatrixX<Scalar<X>>::Zero(rows, matrix.cols()));
}

}  // namespace fluxion::FLUXION_DETAIL
