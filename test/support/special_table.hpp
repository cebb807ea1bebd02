// The special functions' overloads, each with its rows of data/special.txt.
#pragma once

#include <fluxion/special.hpp>
#include <fstream>

#include "table.hpp"

namespace test {

struct Special {
  template <class X, Overloads Which = Overloads::widest> static std::vector<Overload<X>> overloads() {
    std::vector<Overload<X>> table;
    FLUXION_SPECIAL_FUNCTIONS(TEST_ENTRY)
    FLUXION_SPECIAL_SYNONYMS(TEST_ENTRY)
    return table;
  }
};

template <class T> struct Reference {
  Arguments<T> point{};
  T value{};
  Arguments<T> gradient{};
  Arguments<Arguments<T>> hessian{};
};

// Calls check(overload, reference) for the first `rows` rows of each function.
template <class T, class X, Overloads Which, class Check> void each_special(int rows, const Check& check) {
  for (const auto& overload : Special::overloads<X, Which>()) {
    std::ifstream file(TEST_DATA "/special.txt");
    int found = 0;
    std::size_t arity = 0;
    for (std::string name; found < rows && file >> name >> arity; std::getline(file, name)) {
      if (name != overload.name || arity != overload.arity) continue;
      Reference<T> row;
      for (std::size_t i = 0; i < arity; ++i) file >> row.point[i];
      file >> row.value;
      for (std::size_t i = 0; i < arity; ++i) file >> row.gradient[i];
      for (std::size_t i = 0; i < arity * arity; ++i) file >> row.hessian[i / arity][i % arity];
      INFO(name, " at ", row.point[0], ", ", row.point[1], ", ", row.point[2]);
      check(overload, row);
      ++found;
    }
    CHECK_MESSAGE(found == rows, "add ", overload.name, " to make_special.py");
  }
}

}  // namespace test
