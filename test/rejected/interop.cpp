#include <fluxion/fluxion.hpp>

using D = fluxion::Dual<double>;

#ifdef EIGEN_MATRIX  // fluxion/eigen.hpp
#include <Eigen/Core>
Eigen::Vector2<D> v;
#endif

#ifdef EIGEN_POINT  // fluxion/eigen.hpp
#include <Eigen/Core>
auto g = fluxion::gradient([](const auto& x) { return x[0]; }, Eigen::Vector2d());
#endif

#ifdef BOOST_FUNCTION  // fluxion/special.hpp
#include <boost/math/special_functions/erf.hpp>
D y = boost::math::erf(D());
#endif

#ifdef DISTRIBUTION_FIRST  // fluxion/special.hpp> before
#include <boost/math/distributions/normal.hpp>
#include <fluxion/special.hpp>
D y = cdf(boost::math::normal_distribution<D>(), D());
#endif

#ifdef FUNCTION_WITHOUT_A_RULE  // has no rule
#include <boost/math/special_functions/zeta.hpp>
D y = boost::math::zeta(D());
#endif

#ifdef ODEINT  // fluxion/odeint.hpp
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
boost::numeric::odeint::runge_kutta4<std::vector<D>> stepper;
#endif

#ifdef ADAMS_CONTROLLER  // Use runge_kutta_dopri5
#include <boost/numeric/odeint.hpp>
#include <fluxion/odeint.hpp>
namespace ode = boost::numeric::odeint;
ode::controlled_adams_bashforth_moulton<ode::adaptive_adams_bashforth_moulton<3, std::vector<D>, D>> stepper;
#endif

#ifdef PLANE_ROTATION  // would lose derivatives
#include <fluxion/eigen.hpp>
Eigen::JacobiRotation<D> rotation;
#endif

#ifdef GENERAL_EIGENSOLVER  // Use JacobiSVD
#include <fluxion/eigen.hpp>
Eigen::EigenSolver<Eigen::MatrixX<D>> solver;
#endif

#ifdef DIVIDE_AND_CONQUER_SVD  // Use JacobiSVD
#include <fluxion/eigen.hpp>
Eigen::BDCSVD<Eigen::MatrixX<D>> solver;
#endif

#ifdef BICGSTAB  // Use SimplicialLDLT
#include <fluxion/eigen.hpp>
Eigen::BiCGSTAB<Eigen::SparseMatrix<D>> solver;
#endif

#ifdef UNTESTED_EIGEN  // Eigen 3.4 and 5 only
#include <Eigen/Dense>
#undef EIGEN_MAJOR_VERSION
#define EIGEN_MAJOR_VERSION 6
#include <fluxion/eigen.hpp>
#endif

int main() {}
