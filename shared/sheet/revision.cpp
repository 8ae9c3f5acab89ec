// The rules of moves.h for what one item has of its own.

#include "shared/core/utf8.h"
#include "shared/sheet/durability.h"
#include "shared/sheet/moves.h"
#include "shared/sheet/properties.h"
#include "shared/sheet/restyling.h"

namespace troupe {

Result<> sheet_detail::check_modifiers(const Content& content,
                                       const std::vector<Modifier>& modifiers) {
  if (modifiers.size() > max_instance_modifiers) {
    return refuse(Error::bad_request, "An item has at most {} modifiers; {} were given.",
                  max_instance_modifiers, modifiers.size());
  }
  for (const Modifier& modifier : modifiers) {
    if (!content.attributes.find(modifier.attribute)) {
      return refuse(Error::bad_request, "There is no attribute \"{}\" to modify.",
                    printable(modifier.attribute));
    }
    if (modifier.flat < -max_amount || modifier.flat > max_amount) {
      return refuse(Error::bad_request, "A flat modifier is from -{0} to {0}; {1} was given.",
                    format_milli(max_amount), format_milli(modifier.flat));
    }
    if (modifier.percent < -max_percent || modifier.percent > max_percent) {
      return refuse(Error::bad_request, "A percent modifier is from -{0} to {0}; {1} was given.",
                    max_percent, modifier.percent);
    }
  }
  return {};
}

Result<> sheet_detail::set_item_properties(const Content& content, const Properties& values,
                                           Item& item) {
  for (const auto& [key, value] : values) {
    const Result<const PropertyDef*> def = find_property(content, PropertyOwner::item, key);
    TROUPE_TRY(def);
    TROUPE_TRY(set_property(**def, value, item.properties));
  }
  return {};
}

Result<> revise_item(Edit& edit, ItemId item, const ItemRevision& revision) {
  const Content& content = edit.content;
  const auto& [modifiers, dye, durability, bound, looks_like, properties] = revision;
  const Result<const Item*> held = edit.held(item);
  TROUPE_TRY(held);
  Item revised = **held;
  if (modifiers) {
    TROUPE_TRY(sheet_detail::check_modifiers(content, *modifiers));
    revised.modifiers = *modifiers;
  }
  if (dye) revised.dye = *dye;
  if (durability) {
    const ItemDef* def = edit.def_of(item);
    if (def == nullptr || def->durability == 0)
      return refuse(Error::bad_request, "{} has no durability.", item_name(content, revised));
    set_durability(content.rules, *def, *durability, revised);
  }
  if (bound) revised.bound = *bound;
  if (looks_like) {
    const std::string_view key = content.current_key(AliasKind::item, *looks_like);
    revised.looks_like = key == revised.key ? std::string_view() : key;
    if (!revised.looks_like.empty() && key != hidden_look) {
      if (edit.bearer == nullptr) {
        return refuse(Error::bad_request, "{} is in a chest, so there is no body to fit a look to.",
                      item_name(content, revised));
      }
      TROUPE_TRY(check_looks_like(content, revised,
                                  content.body_or_default(edit.bearer->looks.body), key));
    }
  }
  TROUPE_TRY(sheet_detail::set_item_properties(content, properties, revised));
  edit.put(std::move(revised));
  return {};
}

}  // namespace troupe
