#include "../jacobian.hpp"
#include "sacado.hpp"

const bench::Entries classic(bench::enter_peer_jacobians<bench::SacadoClassic>);
const bench::Entries newer(bench::enter_peer_jacobians<bench::SacadoExp>);
