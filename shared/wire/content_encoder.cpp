#include "proto/content_generated.h"
#include "shared/wire/content_codec.h"
#include "shared/wire/flat_writer.h"

// The overloads are static because argument-dependent lookup skips an anonymous namespace.
namespace troupe::flat {

static proto::TileRect to_rect(const TileRect& rect) {
  return {rect.min_x, rect.min_z, rect.max_x, rect.max_z};
}

static auto write(Writer& out, const std::string& text) {
  return out.table(proto::CreateText, text);
}

static auto write(Writer& out, const AttributeAmount& def) {
  return out.table(proto::CreateAttributeAmount, def.attribute, def.amount);
}

static auto write(Writer& out, const AttributeDef& def) {
  return out.table(proto::CreateAttributeDef, def.key, def.name, def.kind, def.step, def.max_base,
                   def.max_effective, def.title, def.constant, def.terms);
}

static auto write(Writer& out, const ModifierDef& def) {
  return out.table(proto::CreateModifierDef, def.attribute, def.flat, def.percent);
}

static auto write(Writer& out, const EffectDef& def) {
  return out.table(proto::CreateEffectDef, def.key, def.name, def.duration_ticks, def.modifiers);
}

static auto write(Writer& out, const VitalDef& def) {
  return out.table(proto::CreateVitalDef, def.key, def.name, def.maximum, def.regen_amount,
                   def.regen_period_ticks);
}

static auto write(Writer& out, const VitalAmount& def) {
  return out.table(proto::CreateVitalAmount, def.vital, def.amount);
}

static auto write(Writer& out, const StateDef& def) {
  return out.table(proto::CreateStateDef, def.key, def.loop);
}

static auto write(Writer& out, const StateClip& def) {
  return out.table(proto::CreateStateClip, def.clip, def.fallback, def.native_mm_s);
}

static auto write(Writer& out, const AnimationSet& def) {
  return out.table(proto::CreateAnimationSet, def.key, def.by_state);
}

static auto write(Writer& out, const SlotDef& def) {
  return out.table(proto::CreateSlotDef, def.key);
}

static auto write(Writer& out, const BodySlot& def) {
  return out.table(proto::CreateBodySlot, def.slot, def.capacity);
}

static auto write(Writer& out, const ChoiceOption& def) {
  return out.table(proto::CreateChoiceOption, def.key, def.mesh);
}

static auto write(Writer& out, const Choice& def) {
  return out.table(proto::CreateChoice, def.key, def.options);
}

static auto write(Writer& out, const Region& def) {
  return out.table(proto::CreateRegion, def.key, def.slots, def.choice, def.bare, def.beside,
                   def.bare_beside_clothed);
}

static auto write(Writer& out, const Nudge& def) {
  return out.table(proto::CreateNudge, def.kind, def.offset);
}

static auto write(Writer& out, const Socket& def) {
  const auto& [w, x, y, z] = def.rotation_millionths;
  return out.table(proto::CreateSocket, def.key, def.slot, def.bone, def.kind, def.hand,
                   def.measure_mm, def.origin, proto::Quaternion(w, x, y, z), def.nudges);
}

static auto write(Writer& out, const BodyState& def) {
  return out.table(proto::CreateBodyState, def.key, def.loose_slots, def.posture);
}

static auto write(Writer& out, const BodyPart& def) {
  return out.table(proto::CreateBodyPart, def.key, def.bone, def.colorable, def.color);
}

static auto write(Writer& out, const TextureLayer& def) {
  return out.table(proto::CreateTextureLayer, def.slot, def.parts);
}

static auto write(Writer& out, const BodyDef& def) {
  return out.table(proto::CreateBodyDef, def.key, def.name, def.skeleton, def.animation_set,
                   def.height_mm, def.min_scale, def.max_scale, def.fit, def.strike_ticks,
                   def.slots, def.regions, def.sockets, def.choices, def.states, def.default_state,
                   def.parts, def.texture_layers);
}

static auto write(Writer& out, const FitTest& def) {
  return out.table(proto::CreateFitTest, def.socket, def.passed);
}

static auto write(Writer& out, const ItemLook& def) {
  return out.table(proto::CreateItemLook, def.body, def.kind, def.asset, def.palette, def.dye,
                   def.piece_kind, def.socket, def.drawn_for_mm, def.built, def.held, def.tests);
}

static auto write(Writer& out, const ContainerLimits& def) {
  return out.table(proto::CreateContainerLimits, def.max_items, def.max_weight);
}

static auto write(Writer& out, const ItemDef& def) {
  return out.table(proto::CreateItemDef, def.key, def.name, def.weight, def.slots, def.blocks,
                   def.requirements, def.modifiers, def.max_stack, def.container, def.tools,
                   def.damage, def.idle_state, def.use, def.looks);
}

static auto write(Writer& out, const ItemAmount& def) {
  return out.table(proto::CreateItemAmount, def.item, def.count);
}

static auto write(Writer& out, const EmoteDef& def) {
  return out.table(proto::CreateEmoteDef, def.key, def.state, def.duration_ticks, def.enter_state,
                   def.enter_ticks, def.exit_state, def.exit_ticks);
}

static auto write(Writer& out, const VerbDef& def) {
  return out.table(proto::CreateVerbDef, def.key, def.name, def.kind, def.state, def.event,
                   def.duration_ticks, def.at_once, def.reach_mm, def.tool, def.station,
                   def.hostile, def.requirements, def.costs, def.consumes, def.gives, def.restores,
                   def.effect, def.damage, def.absorb_percent);
}

static auto write(Writer& out, const TerrainArea& def) {
  return out.table(proto::CreateTerrainArea, def.terrain, to_rect(def.tiles));
}

static auto write(Writer& out, const ZoneDef& def) {
  return out.table(proto::CreateZoneDef, def.key, def.name, def.movement, to_rect(def.bounds),
                   def.min_y_mm, def.max_y_mm, def.areas, def.spawn, def.spawn_yaw,
                   def.view_radius_mm, def.pvp, def.max_ground_items);
}

static auto write(Writer& out, const FixtureDef& def) {
  return out.table(proto::CreateFixtureDef, def.key, def.zone, def.kind, def.position, def.yaw,
                   def.role, def.state, def.verb);
}

static auto write(Writer& out, const TemplateItem& def) {
  return out.table(proto::CreateTemplateItem, def.item, def.count, def.slot, def.inside,
                   def.modifiers, def.dye, def.condition);
}

static auto write(Writer& out, const TemplateDef& def) {
  return out.table(proto::CreateTemplateDef, def.key, def.looks, def.seeded_looks, def.playable,
                   def.zone, def.scatter_mm, def.base, def.items);
}

static auto write(Writer& out, const ResidentDef& def) {
  return out.table(proto::CreateResidentDef, def.key, def.name, def.sheet_template, def.zone,
                   def.position, def.yaw, def.routine);
}

static auto write(Writer& out, const Alias& def) {
  return out.table(proto::CreateAlias, def.kind, def.from, def.to);
}

static auto write(Writer& out, const PointBudget& def) {
  return out.table(proto::CreatePointBudget, def.min_each, def.max_each, def.total);
}

static auto write(Writer& out, const Speeds& def) {
  return out.table(proto::CreateSpeeds, def.walk_mm_s, def.run_mm_s, def.sprint_mm_s, def.swim_mm_s,
                   def.crouch_mm_s, def.prone_mm_s);
}

static auto write(Writer& out, const Rules& def) {
  return out.table(proto::CreateRules, def.default_template, def.carry_attribute,
                   def.armor_attribute, def.life_vital, def.creation_stats, def.creation_skills,
                   def.root_container, def.max_container_depth, def.conditions,
                   def.ground_decay_ticks, def.reach_mm, def.trade_reach_mm, def.speeds,
                   def.turn_per_tick, def.max_head_angle, def.lag_credit_ticks, def.jump_ticks,
                   def.jump_start_ticks, def.land_ticks, def.stance_change_ticks, def.pick_up_ticks,
                   def.hit_ticks, def.revive_ticks, def.corpse_ticks, def.guard_absorb_percent,
                   def.min_damage, def.moving_above_mm_s, def.turning_above_per_s, def.min_rate,
                   def.max_rate, def.crossfade_ms);
}

static auto write(Writer& out, const Content& def) {
  return out.table(proto::CreateContent, def.rules, def.attributes, def.vitals, def.effects,
                   def.slots, def.states, def.animation_sets, def.bodies, def.items, def.emotes,
                   def.verbs, def.zones, def.fixtures, def.templates, def.residents, def.crowd,
                   def.aliases);
}

}  // namespace troupe::flat

namespace troupe {

Bytes encode_content(const Content& content) {
  flat::Writer out;
  const auto bytes = out.finish(flat::write(out, content), proto::ContentIdentifier());
  return {bytes.begin(), bytes.end()};
}

}  // namespace troupe
