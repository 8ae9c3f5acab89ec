#include <array>

#include "server/api/call.h"
#include "server/api/json.h"
#include "server/api/ops.h"

namespace troupe::api {
namespace {

constexpr int32_t max_count = 1'000'000'000;

std::string key_in(const Field& field) {
  return short_text(field.required(), max_key_bytes);
}

int32_t count_in(const Field& field) {
  return static_cast<int32_t>(field.whole(1, max_count, 1));
}

ItemId id_in(const Field& field) {
  const std::optional<uint64_t> id = parse_id(field.required().text());
  if (!id) field.fail("must be an item's id, such as \"88\"");
  return {id.value_or(0)};
}

Modifier modifier_in(const Field& field) {
  field.allow_only({"attribute", "flat", "percent"});
  if (!field["flat"] && !field["percent"]) field.fail("needs flat or percent");
  return {key_in(field["attribute"]), field["flat"].milli(-max_amount, max_amount),
          static_cast<int32_t>(field["percent"].whole(-max_percent, max_percent))};
}

Op read_grant(const Field& op) {
  op.allow_only({"op", "character", "item", "count", "modifiers", "dye", "condition"});
  Item like{.key = key_in(op["item"]),
            .count = count_in(op["count"]),
            .condition = short_text(op["condition"], max_key_bytes)};
  for (const Field& modifier : op["modifiers"].list(0, max_instance_modifiers))
    like.modifiers.push_back(modifier_in(modifier));
  if (op["dye"]) like.dye = op["dye"].channels({});
  return op::Grant{std::move(like)};
}

Op read_take(const Field& op) {
  op.allow_only({"op", "character", "item", "count"});
  return op::Take{key_in(op["item"]), count_in(op["count"])};
}

Op read_transfer(const Field& op) {
  op.allow_only({"op", "id", "to", "count"});
  op::Transfer transfer{.item = id_in(op["id"])};
  if (op["count"]) transfer.count = count_in(op["count"]);
  return transfer;
}

Op read_equip(const Field& op) {
  op.allow_only({"op", "character", "id", "slot"});
  return op::Equip{id_in(op["id"]), short_text(op["slot"], max_key_bytes)};
}

Op read_unequip(const Field& op) {
  op.allow_only({"op", "character", "id"});
  return op::Unequip{id_in(op["id"])};
}

Op read_set_base(const Field& op) {
  op.allow_only({"op", "character", "attribute", "value"});
  return op::SetBase{key_in(op["attribute"]), op["value"].required().milli(0, max_amount)};
}

Op read_apply_effect(const Field& op) {
  op.allow_only({"op", "character", "effect", "seconds"});
  op::ApplyEffect apply{.effect = key_in(op["effect"])};
  if (op["seconds"])
    apply.ticks = divide_half_up(op["seconds"].milli(tick_ms, 2 * max_amount), tick_ms);
  return apply;
}

Op read_remove_effect(const Field& op) {
  op.allow_only({"op", "character", "effect"});
  return op::RemoveEffect{key_in(op["effect"])};
}

Op read_damage(const Field& op) {
  op.allow_only({"op", "character", "amount"});
  return op::Damage{count_in(op["amount"].required())};
}

Op read_teleport(const Field& op) {
  op.allow_only({"op", "character", "zone", "position", "yaw"});
  op::Teleport teleport{.zone = short_text(op["zone"], max_key_bytes)};
  if (!op["position"] && !op["zone"]) op["zone"].fail("is missing, and so is position");
  if (const std::vector<Field> axes = op["position"].list(3, 3); !axes.empty()) {
    const auto mm = [](const Field& axis) {
      return axis.milli(-max_coordinate_mm, max_coordinate_mm);
    };
    teleport.position = Vec3{mm(axes[0]), mm(axes[1]), mm(axes[2])};
  }
  if (op["yaw"]) teleport.yaw = op["yaw"].angle();
  return teleport;
}

struct OpKind {
  std::string_view name;
  Op (*read)(const Field&);
  const char* character_field = "character";
};

constexpr auto op_kinds = std::to_array<OpKind>({{"grant", read_grant},
                                                 {"take", read_take},
                                                 {"transfer", read_transfer, "to"},
                                                 {"equip", read_equip},
                                                 {"unequip", read_unequip},
                                                 {"set_base", read_set_base},
                                                 {"apply_effect", read_apply_effect},
                                                 {"remove_effect", read_remove_effect},
                                                 {"damage", read_damage},
                                                 {"teleport", read_teleport}});

NamedOp read_op(const Field& op) {
  op.allow_fields([](std::string_view /*any*/) { return true; });
  const OpKind& kind = op_kinds.at(
      op["op"].required().among(op_kinds, [](const OpKind& each) { return each.name; }));
  Op read = kind.read(op);
  return {short_text(op[kind.character_field].required(), max_name_bytes), std::move(read)};
}

}  // namespace

Result<TransactionRequest> read_transaction(std::string_view text) {
  Body body(text, {"reason", "ops"});
  TransactionRequest read{.reason = short_text(body["reason"].required(), max_reason_bytes)};
  if (const size_t count = body.length_of("ops"); count > max_ops)
    return refuse(Error::too_large, "ops has {} entries; the limit is {}.", count, max_ops);
  const std::vector<Field> ops = body["ops"].required().list(0, max_ops);
  if (ops.empty()) body["ops"].fail("must have at least one entry");
  for (const Field& op : ops) read.ops.push_back(read_op(op));
  TROUPE_TRY(body.check());
  return read;
}

}  // namespace troupe::api
