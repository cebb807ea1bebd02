#include "../batch.hpp"
#include "ceres.hpp"

const bench::Entries jacobians(bench::enter_peer_jacobians<bench::Ceres>);
const bench::Entries batches(bench::enter_peer_batches<bench::Ceres, true>);
