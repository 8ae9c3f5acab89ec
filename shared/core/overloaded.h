#pragma once

#include <variant>

namespace troupe {

// One visitor from several lambdas, for std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <class... Kinds>
bool is_any_of(const auto& variant) {
  return (std::holds_alternative<Kinds>(variant) || ...);
}

}  // namespace troupe
