#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "shared/content/shape.h"
#include "shared/content/table.h"

// What a pack can record about a character besides its attributes: tags, money and properties.
namespace troupe {

// Each is a bit of a set.
namespace prevents {
enum : uint8_t { move = 1, verbs = 2, items = 4 };
inline constexpr auto names = std::to_array<std::string_view>({"move", "verbs", "items"});
}  // namespace prevents

struct TagDef {
  std::string key;
  std::string name;
  bool is_public = false;
  uint8_t prevents = 0;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.is_public, as::is, "public"), field(self.prevents, as::whole(0, 7)));
};

struct CurrencyDef {
  std::string key;
  std::string name;
  int64_t max_balance = max_exact;

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"),
                field(self.max_balance, as::whole(1, max_exact), "max"));
};

struct CurrencyAmount {
  Ref<CurrencyDef> currency;
  int64_t amount = 0;

  TROUPE_FIELDS(self.currency, field(self.amount, as::balance));
};

// By the currency's key. A balance of 0 has no entry.
using Balances = std::map<std::string, int64_t>;

enum class PropertyType : uint8_t { whole, text, flag };
enum class PropertyOwner : uint8_t { character, item, zone };
// Each sees what those after it see.
enum class Audience : uint8_t { server, owner, everyone };

inline constexpr auto property_type_names =
    std::to_array<std::string_view>({"int", "text", "bool"});
inline constexpr auto property_owner_names =
    std::to_array<std::string_view>({"character", "item", "zone"});
inline constexpr auto audience_names =
    std::to_array<std::string_view>({"server", "owner", "public"});

struct PropertyValue {
  PropertyType type = PropertyType::whole;
  int64_t number = 0;  // 0 or 1 for a flag
  std::string text;

  TROUPE_FIELDS(self.type, field(self.number, as::whole(-max_exact, max_exact)),
                field(self.text, as::at_most(max_property_text_bytes)));
  bool operator==(const PropertyValue&) const = default;
};

using Properties = std::map<std::string, PropertyValue>;

struct PropertyDef {
  std::string key;
  std::string name;
  PropertyOwner on = PropertyOwner::character;
  PropertyType type = PropertyType::whole;
  Audience audience = Audience::owner;
  std::optional<PropertyValue> initial;  // what it reads as until it is set

  TROUPE_FIELDS(field(self.key, as::key), field(self.name, as::label, "name"), self.on, self.type,
                self.audience, self.initial);
};

}  // namespace troupe
