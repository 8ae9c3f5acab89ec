#pragma once

#include <string_view>

#include "shared/sheet/sheet.h"

// A studio's own stored values, and who may see them.
//
// A stored value is *stale* if the content has lost its property, or has changed its type or what
// it is on. It is kept, reads as if it were not set, and never leaves the server.
namespace troupe {

// Gives `not_found`, or `bad_request` for one that is on something else.
Result<const PropertyDef*> find_property(const Content& content, PropertyOwner on,
                                         std::string_view key);

// What is set, else the default, else 0, "" or false.
PropertyValue read_property(const PropertyDef& def, const Properties& values);

// Changes `values` only if it succeeds.
Result<> set_property(const PropertyDef& def, PropertyValue value, Properties& values);

// Those that are set and that the audience may see. The server's includes the stale ones.
Properties visible_properties(const Content& content, PropertyOwner on, Audience audience,
                              const Properties& values);
// The same, with the default of each that has one and is not set.
Properties readable_properties(const Content& content, PropertyOwner on, Audience audience,
                               const Properties& values);

// Whatever leaves the server for a client passes through one of these two.
Item seen_by(const Content& content, Audience audience, Item item);
Sheet seen_by_owner(const Content& content, Sheet sheet);

}  // namespace troupe
