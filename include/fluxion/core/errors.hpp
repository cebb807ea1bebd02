#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "number.hpp"

namespace fluxion::FLUXION_DETAIL {

// Throws with a message made of texts and integers. Without exceptions it prints that and aborts, and in device
// code the kernel stops. By value, so that a caller's numbers can stay in registers.
template <class Exception, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] FLUXION_HOST_DEVICE void fail(Parts... parts) {  // NOLINT(performance-*)
#ifdef __CUDA_ARCH__
  __trap();
#else
  const auto text = []<class Part>(const Part& part) {
    if constexpr (std::integral<Part>) {
      return std::to_string(part);
    } else {
      return part;
    }
  };
  std::string message = "fluxion: ";
  ((message += text(parts)), ...);
#ifdef __cpp_exceptions
  throw Exception(message);
#else
  // NOLINTNEXTLINE(modernize-use-std-print): the headers are also C++20.
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
#endif
#endif
}

// Does the work, and says whether that threw. It is for a fast way whose slow one will throw again.
template <class Work> FLUXION_CONDUIT bool throws(const Work& work) {
#ifdef __cpp_exceptions
  try {
    work();
  } catch (...) {
    return true;
  }
#else
  work();
#endif
  return false;
}

template <std::integral Index> FLUXION_INLINE constexpr std::size_t checked_direction(Index index, std::size_t count) {
  const auto direction = static_cast<std::size_t>(index);  // A negative index wraps to a huge one.
  if (direction >= count) {
    fail<std::out_of_range>("direction ", index, " is out of range: the number has ", count, " directions, from 0");
  }
  return direction;
}

}  // namespace fluxion::FLUXION_DETAIL
