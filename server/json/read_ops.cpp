#include <array>

#include "server/json/ids.h"
#include "server/json/ops_json.h"
#include "server/world/instances.h"

namespace troupe {

using json_field::Field;

namespace {

constexpr size_t max_line_bytes = 4096;
constexpr size_t max_timer_args_bytes = 4096;
// Ten years.
constexpr int64_t max_timer_seconds = 315'360'000;
constexpr int32_t max_count = 1'000'000'000;

// One op's object. It notes each field that is asked for, so that no reader lists its fields twice,
// and each character and item that the transaction will need.
class OpFields {
 public:
  OpFields(const Field& op, OpNeeds& needs) : op_(op), needs_(needs) { asked_.reserve(16); }

  Field operator[](const char* name) {
    asked_.emplace_back(name);
    return op_[name];
  }
  void fail(std::string_view problem) const { op_.fail(problem); }
  bool was_asked(std::string_view name) const {
    return std::find(asked_.begin(), asked_.end(), name) != asked_.end();
  }

  // Each of these is empty if the field is absent.
  std::string optional_key(const char* name) { return short_text((*this)[name], max_key_bytes); }
  std::string name_in(const char* name) {
    std::string text = short_text((*this)[name], max_name_bytes);
    if (text.starts_with('$')) {
      check_label((*this)[name], text);
    } else if (!text.empty() && !text.starts_with('#')) {
      needs_.names.insert(text);
    }
    return text;
  }
  op::ItemRef optional_item();
  op::ZoneRef optional_zone() {
    return {optional_key("zone"), short_text((*this)["instance"], max_instance_name_bytes)};
  }

  std::string key(const char* name) {
    (*this)[name].required();
    return optional_key(name);
  }
  std::string character(const char* name = "character") {
    (*this)[name].required();
    return name_in(name);
  }
  op::ZoneRef zone() {
    (*this)["zone"].required();
    return optional_zone();
  }
  op::ItemRef item() {
    (*this)["id"].required();
    return optional_item();
  }
  // For an op that finds the item wherever it is.
  op::ItemRef sought(op::ItemRef item) {
    if (item.id) needs_.items.insert(item.id);
    return item;
  }

 private:
  void check_label(const Field& field, const std::string& text) const {
    if (!needs_.labels.contains(text.substr(1))) field.fail("names no earlier op's \"as\"");
  }

  const Field& op_;
  OpNeeds& needs_;
  std::vector<std::string_view> asked_;
};

op::ItemRef OpFields::optional_item() {
  const Field field = (*this)["id"];
  if (!field) return {};
  const std::string text = field.text();
  if (text.starts_with('$')) {
    check_label(field, text);
    return {.label = text.substr(1)};
  }
  const std::optional<uint64_t> id = parse_id(text);
  if (!id) field.fail("must be an item's id, such as \"88\"");
  return {{id.value_or(0)}};
}

int32_t count_in(const Field& field) {
  return static_cast<int32_t>(field.whole(1, max_count, 1));
}

std::optional<int32_t> optional_count_in(const Field& field) {
  return field ? std::optional(count_in(field)) : std::nullopt;
}

std::vector<Modifier> modifiers_in(const Field& list) {
  std::vector<Modifier> modifiers;
  for (const Field& field : list.list(0, max_instance_modifiers)) {
    field.allow_only({"attribute", "flat", "percent"});
    if (!field["flat"] && !field["percent"]) field.fail("needs flat or percent");
    modifiers.push_back({short_text(field["attribute"].required(), max_key_bytes),
                         field["flat"].milli(-max_amount, max_amount),
                         static_cast<int32_t>(field["percent"].whole(-max_percent, max_percent))});
  }
  return modifiers;
}

std::optional<Vec3> position_in(const Field& field) {
  const std::vector<Field> axes = field.list(3, 3);
  if (axes.empty()) return std::nullopt;
  const auto mm = [](const Field& axis) {
    return axis.milli(-max_coordinate_mm, max_coordinate_mm);
  };
  return Vec3{mm(axes[0]), mm(axes[1]), mm(axes[2])};
}

Step read_grant(OpFields& op) {
  op::Grant grant{{.key = op.key("item"),
                   .count = count_in(op["count"]),
                   .modifiers = modifiers_in(op["modifiers"]),
                   .condition = op.optional_key("condition")}};
  // Or a later op that names it would act on units that were there before.
  grant.apart = static_cast<bool>(op["as"]);
  if (op["dye"]) grant.like.dye = op["dye"].channels({});
  for (const std::string& key : op["properties"].keys(max_item_properties))
    grant.like.properties[key] = op["properties"][key].property_value();
  if (!op["zone"] && !op["position"]) return {op.character(), std::move(grant)};
  if (op["character"]) op.fail("has a character, so it can have no zone or position");
  grant.zone = op.zone();
  grant.position = position_in(op["position"].required()).value_or(Vec3{});
  return {.op = std::move(grant)};
}

Step read_take(OpFields& op) {
  if (!op["id"]) return {op.character(), op::Take{op.key("item"), count_in(op["count"])}};
  if (op["item"]) op.fail("has both item and id");
  return {op.name_in("character"),
          op::TakeById{op.sought(op.item()), optional_count_in(op["count"])}};
}

Step read_transfer(OpFields& op) {
  op::Transfer transfer{op.sought(op.item()), optional_count_in(op["count"]), op.name_in("from")};
  return {op.character("to"), std::move(transfer)};
}

Step read_edit_item(OpFields& op) {
  op::EditItem edit{op.sought(op.item())};
  auto& [modifiers, dye, durability, bound, looks_like, properties] = edit.revision;
  if (op["modifiers"]) modifiers = modifiers_in(op["modifiers"]);
  if (op["dye"].is_text() && op["dye"].text() == "none") {
    dye.emplace();
  } else if (op["dye"]) {
    dye = op["dye"].channels({});
  }
  if (op["durability"]) durability = static_cast<int32_t>(op["durability"].whole(0, max_count));
  if (op["bound"]) bound = op["bound"].flag();
  if (op["looks_like"]) looks_like = op["looks_like"].text().empty() ? "" : op.key("looks_like");
  return {.op = std::move(edit)};
}

Step read_apply_effect(OpFields& op) {
  op::ApplyEffect apply{.effect = op.key("effect"), .source = op.name_in("source")};
  if (op["seconds"])
    apply.ticks = divide_half_up(op["seconds"].milli(tick_ms, 2 * max_amount), tick_ms);
  return {op.character(), std::move(apply)};
}

Step read_restyle(OpFields& op) {
  LookChoices looks{.state = op.optional_key("state"), .body = op.optional_key("body")};
  for (const std::string& key : op["choices"].keys(max_choices))
    looks.choices[key] = short_text(op["choices"][key], max_key_bytes);
  for (const std::string& key : op["colors"].keys(max_body_parts))
    looks.colors[key] = op["colors"][key].channels({});
  if (op["scale"]) looks.scale = op["scale"].milli(0, max_amount);
  return {op.character(), op::Restyle{std::move(looks)}};
}

Step read_teleport(OpFields& op) {
  op::Teleport teleport{op.optional_zone(), position_in(op["position"])};
  if (!op["position"] && !op["zone"] && !op["instance"])
    op["zone"].fail("is missing, and so is position");
  if (op["yaw"]) teleport.yaw = op["yaw"].angle();
  return {op.character(), std::move(teleport)};
}

Step read_pay(OpFields& op) {
  if (!op["from"] && !op["to"]) op.fail("needs from or to, or both");
  return {.op = op::Pay{op.key("currency"), op["amount"].required().whole(0, max_exact),
                        op.name_in("from"), op.name_in("to")}};
}

op::PropertyOf property_in(OpFields& op) {
  if (!!op["character"] + !!op["id"] + !!op["zone"] != 1)
    op.fail("needs exactly one of character, id and zone");
  return {op.key("property"), op.sought(op.optional_item()),
          op["zone"] ? op.zone() : op::ZoneRef{}};
}

Step read_set(OpFields& op) {
  return {op.name_in("character"), op::SetProperty{property_in(op), op["value"].property_value()}};
}

Step read_add(OpFields& op) {
  const PropertyValue amount{PropertyType::whole,
                             op["amount"].required().whole(-max_exact, max_exact)};
  return {op.name_in("character"), op::SetProperty{property_in(op), amount, true}};
}

// Balances are too large for a double to hold their thousandths.
Milli bound_in(const Field& field) {
  return field.is_integer() ? field.whole(-max_exact, max_exact) * milli_one
                            : field.milli(-max_amount, max_amount);
}

Step read_expect(OpFields& op) {
  using Subject = op::Expect::Subject;
  constexpr auto subjects =
      std::to_array({"attribute", "currency", "property", "item", "tag", "zone"});
  op::Expect expect;
  const Field equals = op["equals"];
  if (equals.is_text()) {
    expect.equals = equals.text();
  } else if (equals) {
    expect.equals = equals.is_flag() ? op::Expect::Value(equals.flag()) : bound_in(equals);
  }
  if (op["at_least"]) expect.at_least = bound_in(op["at_least"]);
  if (op["at_most"]) expect.at_most = bound_in(op["at_most"]);

  const auto is_given = [&](const char* name) { return static_cast<bool>(op[name]); };
  const auto* subject = std::find_if(subjects.begin(), subjects.end(), is_given);
  // Beside a property, a zone says whose it is.
  const bool of_zone = op["property"] && op["zone"];
  if (std::count_if(subjects.begin(), subjects.end(), is_given) != (of_zone ? 2 : 1)) {
    op.fail("needs exactly one of attribute, currency, property, item, tag and zone");
    return {op.name_in("character"), op::Expect{.of = {.item = op.optional_item()}}};
  }
  expect.subject = static_cast<Subject>(subject - subjects.begin());
  if (expect.subject == Subject::property) {
    expect.of = property_in(op);
  } else if (expect.subject == Subject::zone && equals.is_text()) {
    expect.of.key = op.key("equals");
    expect.equals = true;
  } else {
    expect.of.key = op.key(*subject);
  }
  if (!expect.equals && !expect.at_least && !expect.at_most) {
    if (expect.subject < Subject::tag) op.fail("needs equals, at_least or at_most");
    expect.equals = true;
  }
  return {expect.subject == Subject::property ? op.name_in("character") : op.character(),
          std::move(expect)};
}

Step read_message(OpFields& op) {
  using To = op::Message::To;
  op::Message message{.topic = op.key("topic"),
                      .data = payload_text(op["data"], max_payload_bytes)};
  if (!!op["to"] + !!op["near"] + !!op["zone"] != 1)
    op.fail("needs exactly one of to, near and zone");
  if (op["zone"]) {
    message.to = To::zone;
    message.zone = op.zone();
  } else if (op["near"]) {
    message.to = To::near;
  } else if (op["to"].text() == "all") {
    message.to = To::all;
  }
  const bool has_subject = message.to == To::near || message.to == To::character;
  return {has_subject ? op.name_in(message.to == To::near ? "near" : "to") : "",
          std::move(message)};
}

Step read_schedule(OpFields& op) {
  if (!!op["character"] == !!op["zone"]) op.fail("needs exactly one of character and zone");
  const Field seconds = op["seconds"].required();
  if (seconds.is_integer() && seconds.value() < 0) seconds.fail("must not be negative");
  const int64_t after_ms = seconds.is_integer() ? seconds.whole(0, max_timer_seconds) * 1000
                                                : seconds.milli(0, max_amount);
  return {op.name_in("character"),
          op::Schedule{op["zone"] ? op.zone() : op::ZoneRef{}, after_ms, op.key("timer"),
                       op.optional_key("key"), payload_text(op["args"], max_timer_args_bytes)}};
}

Step read_spawn(OpFields& op) {
  op::Spawn spawn{op.key("template"), op.zone(), position_in(op["position"])};
  if (op["yaw"]) spawn.yaw = op["yaw"].angle();
  spawn.name = short_text(op["name"], max_name_bytes);
  return {.op = std::move(spawn)};
}

struct OpKind {
  std::string_view name;
  Step (*read)(OpFields&);
};

constexpr auto op_kinds = std::to_array<OpKind>({
    {"grant", read_grant},
    {"take", read_take},
    {"transfer", read_transfer},
    {"equip",
     [](OpFields& op) -> Step {
       return {op.character(), op::Equip{op.item(), op.optional_key("slot")}};
     }},
    {"unequip", [](OpFields& op) -> Step { return {op.character(), op::Unequip{op.item()}}; }},
    {"edit_item", read_edit_item},
    {"set_base",
     [](OpFields& op) -> Step {
       return {op.character(),
               op::SetBase{op.key("attribute"), op["value"].required().milli(0, max_amount)}};
     }},
    {"add_base",
     [](OpFields& op) -> Step {
       return {op.character(), op::AddBase{op.key("attribute"),
                                           op["amount"].required().milli(-max_amount, max_amount)}};
     }},
    {"apply_effect", read_apply_effect},
    {"remove_effect",
     [](OpFields& op) -> Step { return {op.character(), op::RemoveEffect{op.key("effect")}}; }},
    {"add_tag",
     [](OpFields& op) -> Step { return {op.character(), op::SetTag{op.key("tag"), true}}; }},
    {"remove_tag",
     [](OpFields& op) -> Step { return {op.character(), op::SetTag{op.key("tag"), false}}; }},
    {"damage",
     [](OpFields& op) -> Step {
       return {op.character(), op::Damage{count_in(op["amount"].required()), op.name_in("source")}};
     }},
    {"restore",
     [](OpFields& op) -> Step {
       return {op.character(), op::Restore{op.key("vital"), count_in(op["amount"].required())}};
     }},
    {"restyle", read_restyle},
    {"teleport", read_teleport},
    {"pay", read_pay},
    {"set", read_set},
    {"add", read_add},
    {"expect", read_expect},
    {"message", read_message},
    {"emit",
     [](OpFields& op) -> Step {
       return {op.name_in("character"),
               op::Emit{op.key("topic"), payload_text(op["data"], max_payload_bytes)}};
     }},
    {"schedule", read_schedule},
    {"spawn", read_spawn},
    {"despawn", [](OpFields& op) -> Step { return {op.character(), op::Despawn{}}; }},
    {"command",
     [](OpFields& op) -> Step {
       return {op.character(), op::Instruct{short_text(op["line"].required(), max_line_bytes)}};
     }},
    {"hide",
     [](OpFields& op) -> Step {
       return {op.character(), op::Hide{op["hidden"].required().flag()}};
     }},
    {"call",
     [](OpFields& op) -> Step {
       return {op.character(),
               op::Call{op.key("name"), payload_text(op["args"], max_payload_bytes)}};
     }},
});

}  // namespace

Step read_step(const Field& object, OpNeeds& needs) {
  object.allow_fields([](std::string_view /*any*/) { return true; });
  const OpKind& kind = op_kinds.at(
      object["op"].required().among(op_kinds, [](const OpKind& each) { return each.name; }));
  // The first reading keeps its fault back, so that a misspelt field is named as such, and not as
  // the missing one that it stands for.
  std::string fault;
  const Field quiet = object.reporting_to(fault);
  OpFields first(quiet, needs);
  Step step = kind.read(first);
  object.allow_fields(
      [&](std::string_view name) { return name == "op" || name == "as" || first.was_asked(name); });
  OpFields op(object, needs);
  if (!fault.empty()) kind.read(op);

  step.label = op.optional_key("as");
  if (!step.label.empty() && !needs.labels.insert(step.label).second)
    op["as"].fail("is used by an earlier op");
  return step;
}

}  // namespace troupe
