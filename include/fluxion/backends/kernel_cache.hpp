// Functions of one shape share their kernels, whatever their constants. The least recently used are dropped.
#pragma once

#include <cfenv>
#include <list>
#include <mutex>

#include "kernel.hpp"

namespace fluxion::FLUXION_DETAIL {

template <class T> using KernelPointer = std::shared_ptr<const Kernel<T>>;

template <class T> class KernelCache {
 public:
  static constexpr std::size_t most_entries = 256;
  static constexpr std::size_t most_bytes = std::size_t{64} << 20U;

  // It is never destroyed, since a static destructor may run a batch.
  static KernelCache& instance() {
    static auto* const cache = new KernelCache;
    return *cache;
  }

  // The kernel depends on the arguments alone, so that no result depends on earlier calls.
  [[gnu::noinline]] KernelPointer<T> get(const Function<T>& f, const Job& job) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(
        entries_, [&](const Entry& entry) { return entry.job == job && same_shape(entry.shape, f); });
    if (found != entries_.end()) {
      entries_.splice(entries_.begin(), entries_, found);
      return found->kernel;
    }
    lock.unlock();
    KernelPointer<T> kernel = std::make_shared<const Kernel<T>>(f, job);
    const std::size_t bytes = kernel->bytes + f.size() * sizeof(Operation) + f.constants.size() * sizeof(T);
    if (bytes > most_bytes || !std::ranges::all_of(f.callees, &Callee<T>::is_plain_data)) return kernel;
    lock.lock();
    entries_.push_front({job, f, kernel, bytes});
    for (bytes_ += bytes; bytes_ > most_bytes || entries_.size() > most_entries; entries_.pop_back())
      bytes_ -= entries_.back().bytes;
    return kernel;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    entries_.clear();
    bytes_ = 0;
  }

 private:
  struct Entry {
    Job job;
    Function<T> shape;
    KernelPointer<T> kernel;
    std::size_t bytes;
  };

  static bool same_shape(const Function<T>& a, const Function<T>& b) {
    static_assert(std::has_unique_object_representations_v<Operation>);
    return a.size() == b.size() && a.inputs == b.inputs && a.parameters == b.parameters && a.outputs == b.outputs &&
           a.path_ends == b.path_ends &&
           (a.nodes.empty() || std::memcmp(a.nodes.data(), b.nodes.data(), a.size() * sizeof(Operation)) == 0) &&
           a.lists == b.lists &&
           std::ranges::equal(a.callees, b.callees, [](const auto& x, const auto& y) { return x->is_same_as(*y); });
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  std::size_t bytes_ = 0;
};

// A kernel with the constants of one call.
template <class T> struct BoundKernel {
  KernelPointer<T> kernel;
  std::vector<T> uniforms;

  // Returns false, and has no kernel, if making one would take too long or running it too much memory.
  bool bind(const Function<T>& f, const Job& job, std::size_t most_work) {
    kernel = work_of(f, job) <= most_work ? KernelCache<T>::instance().get(f, job) : nullptr;
    if (kernel != nullptr && kernel->memory * sizeof(T) > std::size_t{64} << 20U) kernel = nullptr;
    if (kernel != nullptr) kernel->find_uniforms(f.constants, uniforms);
    return kernel != nullptr;
  }
};

// In lanes a point goes through branches that it does not take, whose exceptions must not stop the program.
inline bool has_traps() {
#ifdef __GLIBC__
  return fegetexcept() > 0;
#else
  return false;
#endif
}

}  // namespace fluxion::FLUXION_DETAIL
