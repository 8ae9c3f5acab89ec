#include "server/authoring/plain_keys.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

// Its own, else the default template's, else the only one.
Ref<ZoneDef> read_home(const Draft& draft, const Value& source, const Value& named) {
  const Content& content = draft.content;
  if (named) return named.ref(content.zones, "zone");
  if (content.zones.size() == 1) return {0};
  const Ref<TemplateDef> usual = content.rules.default_template;
  if (!usual) return {};
  const std::string& usual_key = content.templates[usual].key;
  if (source.key() == usual_key && !source.was_skipped("zone")) {
    source.error("{}", content.zones.size() == 0
                           ? "The pack has no [zone.KEY] for it to start in."
                           : "The default template needs a \"zone\", since there are several.");
  }
  return content.zones.find(draft.root["template"][usual_key]["zone"].peek());
}

void read_looks(const BodyDef& body, Fields& fields, Looks& looks) {
  looks.body = body.key;
  if (const Ref<BodyState> state = fields.get("state").ref(body.states, "body state")) {
    looks.state = body.states[state].key;
  }
  for (const Value& entry : fields.get("choices").entries()) {
    const Ref<Choice> choice = entry.find(body.choices, entry.key(), "choice");
    if (!choice) continue;
    std::vector<std::string_view> options;
    for (const ChoiceOption& option : body.choices[choice].options) options.push_back(option.key);
    if (entry.one_of(options)) looks.choices[entry.key()] = entry.peek();
  }
  for (const Value& entry : fields.get("colors").entries()) {
    const Ref<BodyPart> part = entry.find(body.parts, entry.key(), "part");
    if (part && !body.parts[part].colorable) entry.error("The part is not colorable.");
    looks.colors[entry.key()] = entry.color();
  }
  const Milli most = std::max(body.min_scale, body.max_scale);
  const Value scale = fields.get("scale");
  looks.scale = scale ? scale.number(as::milli(body.min_scale, most))
                      : std::clamp(milli_one, body.min_scale, most);
}

std::vector<AttributeAmount> read_base(const Content& content, const Value& source) {
  std::vector<AttributeAmount> base;
  for (const Value& entry : source.entries()) {
    const Ref<AttributeDef> ref = entry.find(content.attributes, entry.key(), "attribute");
    if (!ref) continue;
    const AttributeDef& attribute = content.attributes[ref];
    base.push_back({ref, entry.number(as::milli(0, attribute.max_base))});
    if (attribute.kind == AttributeKind::derived) {
      entry.error("It is derived, so only its formula sets it.");
    } else if (base.back().amount % attribute.step != 0) {
      entry.error("It goes in steps of {}, so it cannot be {}.", format_milli(attribute.step),
                  format_milli(base.back().amount));
    }
  }
  return base;
}

// Flattens a template's tree of items, each container before its contents.
class OutfitReader {
 public:
  // `body` is null after an error.
  OutfitReader(const Draft& draft, const BodyDef* body, std::vector<TemplateItem>& items)
      : content_(draft.content), item_tables_(draft.root["item"]), body_(body), items_(items) {}

  void read(const Value& list, bool worn, uint16_t inside = no_index) {
    for (const Value& entry : list.list()) {
      if (items_.size() == max_table_rows) {
        list.error("A template holds at most {} items.", max_table_rows);
        return;
      }
      read_entry(entry, worn, inside);
    }
  }

 private:
  void read_entry(const Value& source, bool worn, uint16_t inside) {
    // A bare key reads as a table that says nothing more.
    const bool bare = !source.is(NodeKind::table);
    Fields fields(bare ? source["item"] : source);
    TemplateItem entry{.item = (bare ? source : fields.need("item")).ref(content_.items, "item"),
                       .inside = inside};
    const ItemDef* item = entry.item ? &content_.items[entry.item] : nullptr;
    if (const Value count = fields.get("count"); count && item != nullptr) {
      entry.count = count.number<int32_t>(as::whole(1, item->max_stack));
    }
    read_keys(content_, fields, entry);
    if (const Value dye = fields.get("dye")) entry.dye = dye.dye();
    entry.condition = read_condition(fields.get("condition"));
    entry.properties = read_properties(content_, fields.get("properties"), PropertyOwner::item);
    if (worn) entry.slot = pick_slot(source, fields.get("slot"), item);
    items_.push_back(std::move(entry));

    const Value contents = fields.get("contents");
    if (contents && item != nullptr && !item->container) {
      contents.error("The item {} is not a container.", printable(item->key));
    }
    read(contents, false, static_cast<uint16_t>(items_.size() - 1));
  }

  std::string read_condition(const Value& source) const {
    if (source.is(NodeKind::text) && source.was_skipped(source.peek())) return {};
    const std::vector<std::string>& conditions = content_.rules.conditions;
    const size_t index =
        source.one_of(std::vector<std::string_view>(conditions.begin(), conditions.end()))
            .value_or(0);
    return index > 0 ? conditions[index] : std::string();
  }

  bool has_room(Ref<SlotDef> slot) const {
    const BodySlot* own = body_->find_slot(slot);
    const auto in_slot = [&](const TemplateItem& other) { return other.slot == slot; };
    return own != nullptr && std::count_if(items_.begin(), items_.end(), in_slot) < own->capacity;
  }

  // The one that is named, else the item's first with room.
  Ref<SlotDef> pick_slot(const Value& source, const Value& named, const ItemDef* item) const {
    if (item == nullptr || body_ == nullptr || source.was_skipped(body_->key)) return {};
    const Ref<SlotDef> wanted = named.ref(content_.slots, "slot");
    if (named && !wanted) return {};
    // The item's own error already names the slot that does not exist.
    if (item->slots.empty() && item_tables_[item->key]["slot"].is(NodeKind::text)) return {};
    for (const Ref<SlotDef> slot : item->slots) {
      if ((!wanted || slot == wanted) && has_room(slot)) return slot;
    }
    source.error("The body {} has no free slot {}that takes {}.", printable(body_->key),
                 wanted ? printable(named.peek()) + " " : "", printable(item->key));
    return {};
  }

  const Content& content_;
  Value item_tables_;
  const BodyDef* body_;
  std::vector<TemplateItem>& items_;
};

void read_template(const Draft& draft, const Value& source, TemplateDef& def) {
  const Content& content = draft.content;
  Fields fields(source);
  const Ref<BodyDef> body = fields.need("body").ref(content.bodies, "body");
  if (body) {
    read_looks(content.bodies[body], fields, def.looks);
  } else {
    for (const std::string_view key : {"state", "choices", "colors", "scale"}) fields.get(key);
  }
  read_keys(content, fields, def);
  if (!def.playable && content.templates.ref_of(def) == content.rules.default_template) {
    source["playable"].error("The default template has to be playable.");
  }
  def.zone = read_home(draft, source, fields.get("zone"));
  require_single_zone(draft.content, source["zone"].otherwise(source), def.zone);
  def.base = read_base(content, fields.get("base"));
  def.properties = read_properties(content, fields.get("properties"), PropertyOwner::character);
  OutfitReader outfit(draft, body ? &content.bodies[body] : nullptr, def.items);
  outfit.read(fields.get("worn"), true);
  outfit.read(fields.get("carried"), false);
}

void read_resident(const Content& content, const Value& source, ResidentDef& resident) {
  Fields fields(source);
  read_keys(content, fields, resident);
  if (const Value zone = fields.get("zone")) {
    resident.zone = zone.ref(content.zones, "zone");
    require_single_zone(content, zone, resident.zone);
  } else if (resident.sheet_template) {
    resident.zone = content.templates[resident.sheet_template].zone;
  }
  if (const Value position = fields.get("position"); resident.zone) {
    const ZoneDef& zone = content.zones[resident.zone];
    resident.position = position ? read_place(source, position, zone, {}) : zone.spawn;
  }
  for (const Value& line : fields.get("routine").list()) resident.routine.push_back(line.text());
}

}  // namespace

void read_templates(Draft& draft) {
  for (TemplateDef& def : draft.content.templates.rows) {
    read_template(draft, draft.root["template"][def.key], def);
  }
}

void read_residents(Draft& draft) {
  for (ResidentDef& resident : draft.content.residents.rows) {
    read_resident(draft.content, draft.root["resident"][resident.key], resident);
  }
  for (ResidentDef& pattern : draft.content.crowd.rows) {
    read_resident(draft.content, draft.root["crowd"][pattern.key], pattern);
  }
}

}  // namespace troupe::authoring
