#include <utility>

#include "server/authoring/plain_keys.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

constexpr auto test_results = std::to_array<std::string_view>({"pass", "clips"});

template <class T>
bool contains(const std::vector<T>& values, const T& value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

bool in_region(const BodyDef& body, Ref<SlotDef> slot) {
  return std::any_of(body.regions.begin(), body.regions.end(),
                     [&](const Region& region) { return contains(region.slots, slot); });
}

bool in_texture_layer(const BodyDef& body, Ref<SlotDef> slot) {
  return std::any_of(body.texture_layers.begin(), body.texture_layers.end(),
                     [&](const TextureLayer& layer) { return layer.slot == slot; });
}

void read_piece(const Content& content, const BodyDef& body, Fields& fields, ItemLook& look) {
  read_keys(content, fields, look, "piece");
  look.socket = fields.get("socket").ref(body.sockets, "socket");
  for (const Value& test : fields.get("tests").entries()) {
    look.tests.push_back({.socket = test.find(body.sockets, test.key(), "socket"),
                          .passed = test.one_of(test_results) == 0});
  }
}

// None if it does not say which kind it is.
std::optional<ItemLook> read_look(const Content& content, const BodyDef& body,
                                  const Value& source) {
  Fields fields(source);
  // In the order of LookKind.
  const std::array assets = {fields.get("part"), fields.get("piece"), fields.get("texture")};
  const auto present = [](const Value& asset) { return static_cast<bool>(asset); };
  if (std::count_if(assets.begin(), assets.end(), present) != 1) {
    source.error("A look needs exactly one of \"part\", \"piece\" and \"texture\".");
    fields.ignore_rest();
    return std::nullopt;
  }
  const auto* asset = std::find_if(assets.begin(), assets.end(), present);
  ItemLook look{.kind = static_cast<LookKind>(asset - assets.begin()), .asset = asset->text()};
  read_keys(content, fields, look);
  if (look.kind == LookKind::part) check_skeleton(fields.get("skeleton"), body);
  if (look.kind == LookKind::piece) read_piece(content, body, fields, look);
  return look;
}

void check_look(const Content& content, const Value& source, const ItemDef& item,
                const ItemLook& look) {
  const BodyDef& body = content.bodies[look.body];
  const std::string body_key = printable(body.key);
  bool wearable = false;
  for (const Ref<SlotDef> slot : item.slots) {
    if (body.find_slot(slot) == nullptr) continue;
    wearable = true;
    const std::string slot_key = printable(content.slots[slot].key);
    if (in_region(body, slot) && look.kind != LookKind::part) {
      source.error("A region of {} draws the slot {}, so the look needs a \"part\".", body_key,
                   slot_key);
    } else if (look.kind == LookKind::part && !in_region(body, slot)) {
      source.error("No region of {} draws the slot {}, so the item can have no part there.",
                   body_key, slot_key);
    } else if (look.kind == LookKind::texture && !in_texture_layer(body, slot)) {
      source.error("The body {} has no texture layer for the slot {}.", body_key, slot_key);
    }
  }
  if (!wearable && !item.slots.empty() && !source.was_skipped(body.key)) {
    source.error("The body {} has none of the item's slots.", body_key);
  }
  if (look.socket && !item.slots.empty() && !contains(item.slots, body.sockets[look.socket].slot)) {
    source["socket"].error("The socket serves none of the item's slots.");
  }
}

// An item with no look suits every body that has its slot, so none of them may draw it as a part.
void check_undrawn(const Content& content, const Value& source, const ItemDef& item) {
  for (const BodyDef& body : content.bodies) {
    for (const Ref<SlotDef> slot : item.slots) {
      if (!in_region(body, slot)) continue;
      source["slot"].error(
          "A region of {0} draws the slot {1}, so the item needs a part, as in "
          "look.{0} = {{ part = \"NAME\" }}.",
          printable(body.key), printable(content.slots[slot].key));
    }
  }
}

void read_looks(const Content& content, const Value& source, ItemDef& item) {
  const std::vector<Value> entries = source["look"].entries();
  if (entries.empty()) {
    check_undrawn(content, source, item);
  } else if (!source["slot"] && !source.was_skipped(item.key)) {
    source["look"].error("An item with a look needs a \"slot\" to be worn in.");
  }
  for (const Value& entry : entries) {
    const Ref<BodyDef> body = entry.find(content.bodies, entry.key(), "body");
    std::optional<ItemLook> look =
        body ? read_look(content, content.bodies[body], entry) : std::nullopt;
    if (!look) continue;
    look->body = body;
    check_look(content, entry, item, *look);
    item.looks.push_back(std::move(*look));
  }
}

void read_item(const Draft& draft, const Value& source, ItemDef& item) {
  const Content& content = draft.content;
  Fields fields(source);
  read_keys(content, fields, item);
  std::sort(item.blocks.begin(), item.blocks.end());
  if (item.slots.size() == 1 && contains(item.blocks, item.slots.front())) {
    source["blocks"].error("The item blocks its own slot.");
  }
  if (const Value container = fields.get("container")) {
    Fields limits(container, draft.defaults("container"));
    read_keys(content, limits, item.container.emplace());
    read_keys(content, limits, item, "container");
    if (item.max_stack > 1) source["max_stack"].error("A container cannot be stacked.");
  }
  item.binding =
      static_cast<Binding>(fields.get("bound").since_2().one_of(binding_names).value_or(0));
  if (const Value wear = fields.get("wear").since_2()) {
    read_table(content, wear, item, "wear");
    if (!source["durability"]) wear.error("An item that wears needs a \"durability\".");
  }
  std::sort(item.tags.begin(), item.tags.end());
  std::sort(item.tools.begin(), item.tools.end());
  item.idle_state = content.states.find(fields.get("idle_state").peek());
  item.use = read_verb_ref(draft, fields.get("use"), VerbKind::use);
  fields.get("look");
  read_looks(content, source, item);
}

void read_item_set(const Content& content, const Value& source, SetDef& set) {
  read_table(content, source, set);
  const size_t listed = source["items"].words().size();
  for (const Value& bonus : source["bonuses"].list()) {
    const Value pieces = bonus["pieces"];
    if (std::cmp_greater(pieces.number(as::count), listed))
      pieces.error("The set has only {} different items.", listed);
  }
}

}  // namespace

void read_items(Draft& draft) {
  for (ItemDef& item : draft.content.items.rows) {
    read_item(draft, draft.root["item"][item.key], item);
  }
  for (SetDef& set : draft.content.sets.rows)
    read_item_set(draft.content, draft.root["set"][set.key], set);
}

}  // namespace troupe::authoring
