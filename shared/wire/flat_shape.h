#pragma once

#include <span>
#include <string_view>
#include <utility>

#include "shared/content/shape.h"
#include "shared/core/member_count.h"

// Private to this module: what ties a struct's field list to its table in the schema. The two are
// matched by position, through the static reflection that flatc generates, so the checks here are
// all that stands between a slip in a list and a value in the wrong field.
namespace troupe::flat {

using shape::Rule;

// An entry of a field list is a bare member, or a member with its rule.
template <class T>
T& value_of(T& member) {
  return member;  // NOLINT(bugprone-return-const-ref-from-parameter): T& binds no temporary here
}
template <class T, class Key>
T& value_of(shape::Field<T, Key>& entry) {
  return entry.value;
}
template <class T>
const Rule& rule_of(T& /*member*/) {
  return as::is;
}
template <class T, class Key>
const Rule& rule_of(shape::Field<T, Key>& entry) {
  return entry.rule;
}

// Takes the next "self.location.slot" off the text of a list, and gives "location.slot".
constexpr std::string_view next_path(std::string_view& list) {
  constexpr std::string_view prefix = "self.";
  if (list.find(prefix) == std::string_view::npos) return {};
  list.remove_prefix(list.find(prefix) + prefix.size());
  return list.substr(0, list.find_first_of(",)"));
}

constexpr bool lists_fields(std::string_view list, std::span<const char* const> names) {
  for (const std::string_view name : names) {
    const std::string_view path = next_path(list);
    if (path.substr(path.rfind('.') + 1) != name) return false;
  }
  return next_path(list).empty();
}

// The parts of one member, such as "location.slot" and "location.container", count once.
constexpr size_t count_members(std::string_view list) {
  size_t count = 0;
  std::string_view last;
  for (auto path = next_path(list); !path.empty(); path = next_path(list)) {
    const std::string_view member = path.substr(0, path.find('.'));
    if (member != std::exchange(last, member)) ++count;
  }
  return count;
}

// A struct counts in `local_members` those that are never sent, such as what link() fills in.
template <class T>
constexpr bool lists_members() {
  constexpr size_t listed = count_members(shape::Of<T>::field_list);
  if constexpr (requires { T::local_members; }) {
    return member_count<T>() == listed + T::local_members;
  } else {
    return member_count<T>() == listed;
  }
}

}  // namespace troupe::flat
