// A batch without the types of its function and containers, so that all but a little is compiled once.
#pragma once

#include <xsimd/xsimd.hpp>

#include "fluxion/backends/kernel.hpp"
#include "layout.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> using AlignedVector = std::vector<T, xsimd::aligned_allocator<T, 64>>;

template <class T> class Workload {
 public:
  std::size_t count = 0, inputs = 0, outputs = 0;
  std::size_t parameters = 0;  // The numbers of a datum.
  Job job{Target::current()};

  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  // The point's inputs, then its parameters.
  virtual void read(std::size_t point, T* to) const = 0;
  // Calls the function on the graph's first nodes, and appends its outputs.
  virtual void trace(Recording<T>& graph) const = 0;
  // A row for each input and then for each parameter, of a run of points: those from `first` on, or those listed.
  virtual void gather(T* to, std::size_t first) const = 0;
  virtual void gather_listed(T* to, const std::size_t* points) const = 0;
  virtual void alone(std::size_t first, std::size_t end, const Layout<T>& layout) const = 0;
};

}  // namespace fluxion::FLUXION_DETAIL
