// Users' names and constants as C++ source.
#pragma once

#include "fluxion/graph/names.hpp"

namespace fluxion::FLUXION_DETAIL {

// Letters and digits, with one underscore for each run of anything else between them.
inline std::string word(const std::string& text) {
  std::string result;
  for (const char c : text) {
    const bool kept = is_word_character(c) && c != '_';
    if (kept || (!result.empty() && result.back() != '_')) result += kept ? c : '_';
  }
  return result.substr(0, result.find_last_not_of('_') + 1);
}

inline std::string function_name(const std::string& text) {
  static constexpr std::string_view taken =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class "
      "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
      "default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline "
      "int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
      "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
      "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
      "volatile wchar_t while xor xor_eq main std errno assert linux unix ";
  const std::string name = word(text);
  const bool like_a_macro = name.find_first_of("abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  const bool like_a_type = name.ends_with("_t");
  const bool is_taken = taken.find(' ' + name + ' ') < taken.size();
  return like_a_macro || like_a_type || name[0] <= '9' || is_taken ? "f_" + name : name;
}

template <class T> std::string exact_constant(const T& x) {
  const std::string sign = SignBit::of(x) ? "-" : "";
  if (IsNan::of(x)) return "std::numeric_limits<T>::quiet_NaN()";
  if (IsInf::of(x)) return sign + "std::numeric_limits<T>::infinity()";
  if constexpr (std::floating_point<T>) {
    std::array<char, 64> text{};
    char* const end = std::to_chars(text.data(), text.data() + text.size(), std::abs(x), std::chars_format::hex).ptr;
    return "T(" + sign + "0x" + std::string(text.data(), end) + (std::same_as<T, long double> ? "L)" : ")");
  } else {
    return "T(\"" + digits(x) + "\")";
  }
}

}  // namespace fluxion::FLUXION_DETAIL
