#include "../jacobian.hpp"
#include "ceres.hpp"

const bench::Entries jacobians(bench::enter_peer_jacobians<bench::Ceres>);
