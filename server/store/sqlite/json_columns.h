// The columns that hold JSON. Each decoder gives nothing for text that is damaged.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "shared/sheet/item.h"

namespace troupe::sqlite {

// What is empty is encoded as empty text, which is stored as NULL.
std::string encode(const std::vector<Modifier>& modifiers);
std::string encode(const Properties& properties);
std::string encode(const std::optional<PropertyValue>& value);
std::string encode(const std::map<std::string, Milli>& amounts);

std::optional<std::vector<Modifier>> decode_modifiers(const std::string& text);
std::optional<Properties> decode_properties(const std::string& text);
std::optional<PropertyValue> decode_property(const std::string& text);
std::optional<std::map<std::string, Milli>> decode_amounts(const std::string& text);

}  // namespace troupe::sqlite
