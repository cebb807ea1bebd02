// CasADi's virtual machine, on scalar expressions with common ones shared, called without any allocation.
#include <casadi/casadi.hpp>

#include "../optimisation.hpp"

namespace {

template <class F> class Casadi {
 public:
  Casadi(std::size_t size, int order) : x_(bench::random_numbers(size)) {
    using casadi::SX;
    const SX x = SX::sym("x", static_cast<casadi_int>(size));
    const SX y(F{}(x.nonzeros()));
    const SX weights = SX::sym("weights", y.size1());
    weights_ = bench::random_numbers(static_cast<std::size_t>(y.size1()));
    SX gradient;
    const SX matrix = order == 1 ? SX::jacobian(y, x) : SX::tril(SX::hessian(SX::dot(weights, y), x, gradient));
    function_ = casadi::Function("derivatives", {x, weights}, {matrix}, {{"cse", true}});
    values_.resize(static_cast<std::size_t>(matrix.nnz()));
    work_.resize(function_.sz_w());
    indices_.resize(function_.sz_iw());
  }

  void run() {
    std::array<const double*, 2> arguments{x_.data(), weights_.data()};
    double* result = values_.data();
    function_(arguments.data(), &result, indices_.data(), work_.data(), 0);
  }

  [[nodiscard]] std::vector<double> numbers() const {
    const std::vector<casadi_int> rows = function_.sparsity_out(0).get_row();
    const std::vector<casadi_int> columns = function_.sparsity_out(0).get_col();
    bench::RowSums sums;
    for (std::size_t k = 0; k < values_.size(); ++k)
      sums.add(static_cast<std::size_t>(rows[k]), static_cast<std::size_t>(columns[k]), values_[k]);
    return sums.sums;
  }

 private:
  std::vector<double> x_, weights_, values_, work_;
  std::vector<casadi_int> indices_;
  casadi::Function function_;
};

const bench::Entries entries([] { bench::enter_sparse_solver<Casadi>("CasADi"); });

}  // namespace
