// A batch without the types of its function and containers, so that all but a little is compiled once.
#pragma once

#include "layout.hpp"
#include "trace/trace.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class L> class Workload {
 public:
  // `varying` counts the numbers that differ from point to point, which are a routine's inputs.
  std::size_t count = 0, directions = 0, outputs = 0, varying = 0;

  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // Appends the point's path to `wires`, in the order of Paths.
  virtual void trace(std::size_t point, Trace<L>& trace, std::vector<Wire>& wires) const = 0;

  // The varying numbers of a block of points: those from `first` on, or those listed.
  virtual void gather(L* to, std::size_t first) const = 0;
  virtual void gather_listed(L* to, const std::size_t* points) const = 0;

  virtual void alone(std::size_t first, std::size_t end, const Layout<Scalar<L>>& layout) const = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
