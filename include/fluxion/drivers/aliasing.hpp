// In a refill, an argument may be a part of the result, which the first attempt overwrites.
#pragma once

#include <functional>
#include <optional>

#include "arguments.hpp"
#include "results.hpp"

namespace fluxion::FLUXION_DETAIL {

// A short argument as it is now.
template <Memory M, std::size_t Capacity, class P> FLUXION_CONDUIT decltype(auto) preserved(const P& x) {
  if constexpr (M == Memory::kept) {
    return Copy<P, Capacity>(x);
  } else {
    return (x);
  }
}

// Whether x may lie in one of the members of a result.
template <class P, class Member> FLUXION_CONDUIT bool lies_in(const P& x, const Member& member) {
  if constexpr (Real<Member>) {
    return lies_in(x, std::span(&member, 1));
  } else if constexpr (!std::is_reference_v<decltype(at(x, 0))>) {
    return true;
  } else if constexpr (requires { member.values(); }) {
    return lies_in(x, member.values());
  } else if constexpr (std::same_as<Element<P>, std::remove_cvref_t<decltype(*member.data())>>) {
    std::size_t size = 0;
    if constexpr (requires { member.size(); }) {
      size = static_cast<std::size_t>(member.size());
    } else {
      size = member.rows() * member.cols();
    }
    return length(x) > 0 && !std::less{}(&at(x, 0), member.data()) && std::less{}(&at(x, 0), member.data() + size);
  } else {
    return false;
  }
}

template <class P, class Result> FLUXION_CONDUIT bool is_part_of(const P& x, const Result& result) {
  if constexpr (requires { result.hessian; }) {
    return lies_in(x, result.value) || lies_in(x, result.gradient) || lies_in(x, result.hessian);
  } else {
    const auto& [value, slopes] = result;
    return lies_in(x, value) || lies_in(x, slopes);
  }
}

// An argument of any size, for use after the result has been filled. It is copied up front only if it has to be.
template <Memory M, class P, class T> class Rescued {
 public:
  template <class Point, class Result> FLUXION_CONDUIT Rescued(const Point& x, [[maybe_unused]] const Result& result) {
    if constexpr (M == Memory::kept) {
      if (is_part_of(x, result)) [[unlikely]]
        keep(x);
    }
  }

  template <class Point> [[nodiscard]] SavedPoint<P, T> get(const Point& x) const {
    if constexpr (M == Memory::kept) {
      if (copy_) return **copy_;
    }
    return saved<P, T>(x);
  }

 private:
  template <class Point> [[gnu::noinline]] void keep(const Point& x) {
    SavedPoint<P, T>& copy = *copy_.emplace();
    copy.clear();
    for (std::size_t j = 0; j < length(x); ++j) copy.push_back(static_cast<T>(at(x, j)));
  }

  std::conditional_t<M == Memory::kept, std::optional<Kept<SavedPoint<P, T>>>, std::nullptr_t> copy_{};
};

}  // namespace fluxion::FLUXION_DETAIL
