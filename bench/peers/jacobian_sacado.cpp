#include "../batch.hpp"
#include "sacado.hpp"

const bench::Entries classic(bench::enter_peer_jacobians<bench::SacadoClassic>);
const bench::Entries newer(bench::enter_peer_jacobians<bench::SacadoExp>);
const bench::Entries classic_batches(bench::enter_peer_batches<bench::SacadoClassic, false>);
const bench::Entries newer_batches(bench::enter_peer_batches<bench::SacadoExp, false>);
