// Functions of one number, for any number type.
#pragma once

namespace bench {

// Calls enter(name, function) for each.
template <class Enter> void each_curve(const Enter& enter) {
  enter("damped wave", [](const auto& x) { return exp(-x / 3) * sin(2 * x) / sqrt(1 + x * x); });
  enter("rational", [](const auto& x) { return (1 + x * (2 + x * x)) / (3 + x * x * (1 + x)); });
  enter("composition", [](const auto& x) { return log(2 + cos(x * x)) * atan(x) + pow(1 + x, 1.5); });
}

}  // namespace bench
