// The columns that hold JSON. Each decoder gives nothing for text that is damaged.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/sheet/item.h"

namespace troupe::sql {

// What is empty is encoded as empty text, which is stored as NULL.
std::string encode(const std::vector<Modifier>& modifiers);
std::string encode(const Properties& properties);
std::string encode(const std::optional<PropertyValue>& value);
std::string encode(const std::map<std::string, Milli>& amounts);

std::optional<std::vector<Modifier>> decode_modifiers(const std::string& text);
std::optional<Properties> decode_properties(const std::string& text);
std::optional<PropertyValue> decode_property(const std::string& text);
std::optional<std::map<std::string, Milli>> decode_amounts(const std::string& text);

// `"NAME":"TEXT"`, as an event's data has it. It cannot occur inside another text, whose quotes are
// escaped, so a search for it needs no JSON functions, which differ between the databases.
std::string json_member(std::string_view name, std::string_view text);
// Empty if the object has no such text.
std::string text_member(const std::string& object, const std::string& name);
// With each of the named texts that it has put through `change`.
std::string with_members(const std::string& object, std::initializer_list<const char*> names,
                         const std::function<std::string(const std::string&)>& change);

}  // namespace troupe::sql
