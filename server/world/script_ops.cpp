// The ops that a game's scripts need beyond the sheet: messages, timers, creatures and calls.

#include <algorithm>

#include "server/world/alarms.h"
#include "server/world/creatures.h"
#include "server/world/handlers.h"
#include "server/world/op_context.h"
#include "server/world/posture.h"
#include "server/world/reach.h"
#include "server/world/trade.h"
#include "shared/core/utf8.h"
#include "shared/sheet/creation.h"
#include "shared/text/grammar.h"

namespace troupe {
namespace {

constexpr size_t max_ordered_statements = 32;
constexpr size_t notice_overhead_bytes = 128;

Result<std::string> call_script(Transaction& transaction, Character& character,
                                const std::string& name, const std::string& args) {
  Hooks* hooks = transaction.world().hooks;
  if (hooks == nullptr)
    return refuse(Error::not_found, "This game has no command \"{}\".", printable(name));
  transaction.involve(character);
  return hooks->call(transaction, character, name, args);
}

// Whether its words name anything is known only when its turn comes.
Result<> check_order(const Content& content, const Character& character, const std::string& text) {
  const Sheet none;
  const Result<Statement> parsed = parse_statement(
      {.content = content,
       .sheet = none,
       .zone = content.zones.ref_of(content.zones.rows.front()),
       .find_character = [](std::string_view /*name*/) { return EntityId{first_dynamic_entity}; }},
      text);
  if (!parsed && parsed.error().code == Error::bad_request) return Refused(parsed.error());
  const Command* command = parsed ? std::get_if<Command>(&*parsed) : nullptr;
  if (parsed && (std::holds_alternative<Query>(*parsed) ||
                 (command != nullptr && is_any_of<cmd::Quit>(*command))))
    return refuse(Error::bad_request, "\"{}\" is only for a client.", printable(text));
  const bool is_gesture =
      command != nullptr && is_any_of<cmd::Emote, cmd::Face, cmd::Stop>(*command);
  if (is_gesture || character.creature || character.record.npc) return {};
  return refuse(Error::not_yours, "{} can be told only to emote, face and stop.", character.name());
}

}  // namespace

Done run(const DurableOrder& order, const cmd::Call& call) {
  order.transaction.cause().reason += ' ' + printable(call.name);
  Result<std::string> result =
      call_script(order.transaction, order.character, call.name, call.args);
  TROUPE_TRY(result);
  order.result = std::move(*result);
  return {};
}

namespace op {

Result<> relay(Transaction& transaction, Relay message) {
  // Each is stored for every node, so it costs far more than its bytes.
  constexpr size_t weight = 64;
  TROUPE_TRY(transaction.count_sent(weight * (notice_overhead_bytes + message.data.size())));
  transaction.after_teleports(
      [&sharing = transaction.world().sharing, message = std::move(message)] {
        sharing.relays.push_back(message);
      });
  return {};
}

Staged stage(const Context& context, const Message& message) {
  using To = Message::To;
  World& world = context.world();
  Character* subject = context.subject;
  Notice notice{.kind = "message", .topic = message.topic, .data = message.data};
  const size_t bytes = notice_overhead_bytes + message.data.size();
  const auto relayed = [&](Relay::To to, const std::string& key) {
    return relay(context.transaction, {to, key, message.topic, message.data}).map([] {
      return OpResult{};
    });
  };
  const bool is_for_one =
      message.to == To::character || (message.to == To::near && subject->record.hidden);
  if (is_for_one && subject->is_borrowed) return relayed(Relay::To::character, subject->name());
  if (is_for_one) {
    TROUPE_TRY(context.transaction.count_sent(bytes));
    context.transaction.after_teleports(
        [subject, notice = std::move(notice)] { notify(*subject, notice); });
    return {};
  }
  const CharacterList* readers = &world.present;
  Vec3 place;
  if (message.to == To::zone) {
    const Result<Zone*> zone = context.find_running(message.zone, world.sharing.has_peers);
    TROUPE_TRY(zone);
    if (!(*zone)->is_served) TROUPE_TRY(relayed(Relay::To::zone, (*zone)->address));
    readers = &(*zone)->characters;
  } else if (message.to == To::near) {
    TROUPE_TRY(context.transaction.require_surroundings(*subject));
    if (!subject->presence && !subject->creature) return {};
    const Place staged = context.transaction.place_of(*subject);
    readers = &staged.zone->characters;
    place = staged.position;
  } else if (world.sharing.has_peers) {
    TROUPE_TRY(relayed(Relay::To::all, ""));
  }
  TROUPE_TRY(context.transaction.count_sent(bytes * std::max<size_t>(readers->size(), 1)));
  context.transaction.after_teleports(
      [&world, readers, subject, place, notice = std::move(notice)] {
        for (const auto& [entity, reader] : *readers) {
          if (reader->is_player() &&
              (subject == nullptr || reader == subject || is_in_view(world, *reader, place)))
            notify(*reader, notice);
        }
      });
  return {};
}

Staged stage(const Context& context, const Emit& emit) {
  TROUPE_TRY(context.transaction.count_sent(notice_overhead_bytes + emit.data.size()));
  context.transaction.record(SheetChange{
      .character = context.subject != nullptr ? context.subject->record.id : CharacterId{},
      .field = "custom",
      .key = emit.topic,
      .data = emit.data});
  return {};
}

Staged stage(const Context& context, const Schedule& schedule) {
  const World& world = context.world();
  if (world.hooks == nullptr || !world.hooks->has_timer(schedule.timer))
    return refuse(Error::not_found, "No script has a timer \"{}\".", printable(schedule.timer));
  AlarmOwner owner{context.subject};
  if (schedule.zone) {
    const Result<Zone*> zone = context.find_running(schedule.zone);
    TROUPE_TRY(zone);
    owner.zone = (*zone)->address;
  }
  TROUPE_TRY(set_alarm(context.transaction, owner,
                       {.timer = schedule.timer, .key = schedule.key, .args = schedule.args},
                       schedule.after_ms));
  return {};
}

Staged stage(const Context& context, const Spawn& spawning) {
  const Result<const TemplateDef*> origin = find_template(context.content(), spawning.template_key);
  TROUPE_TRY(origin);
  const Result<Zone*> zone = context.find_running(spawning.zone);
  TROUPE_TRY(zone);
  const ZoneDef& def = context.content().zones[(*zone)->definition];
  const Place home{*zone, spawning.position.value_or(def.spawn),
                   spawning.yaw.value_or(def.spawn_yaw)};
  TROUPE_TRY(check_footing(def, home.position));
  return spawn(context.transaction, **origin, spawning.name, home)
      .map([](const Character* creature) { return OpResult{.character = creature->handle()}; });
}

Staged stage(const Context& context, const Despawn& /*despawning*/) {
  Character& character = context.character();
  if (!character.creature) return refuse(Error::not_yours, "{} was not spawned.", character.name());
  despawn(context.transaction, character);
  return {};
}

Staged stage(const Context& context, const Instruct& instruct) {
  World& world = context.world();
  const Character& character = context.character();
  const Result<std::vector<std::string>> statements = split_statements(instruct.line);
  TROUPE_TRY(statements);
  if (statements->size() > max_ordered_statements)
    return refuse(Error::too_large, "line has {} commands; the limit is {}.", statements->size(),
                  max_ordered_statements);
  for (const std::string& text : *statements)
    TROUPE_TRY(check_order(context.content(), character, text));
  TROUPE_TRY(context.transaction.require_surroundings(character));
  // By the agenda, so that a creature has arrived.
  const auto give = [&world, handle = character.handle(), list = *statements] {
    const Character* told = find_by_handle(world, handle);
    if (told != nullptr && told->presence)
      world.orders[told->presence->state.entity] = {{list.begin(), list.end()}};
  };
  context.transaction.on_commit([&world, give] { world.agenda.emplace_back(give); });
  return {};
}

Staged stage(const Context& context, const Hide& hide) {
  World& world = context.world();
  Transaction& transaction = context.transaction;
  Character& character = context.character();
  if (character.record.hidden == hide.hidden) return {};
  character.record.hidden = hide.hidden;
  transaction.on_roll_back([&character, was = !hide.hidden] { character.record.hidden = was; });
  if (!character.resident) {
    transaction.record(SheetChange{.character = character.record.id,
                                   .field = "hidden",
                                   .from = hide.hidden ? 0 : 1,
                                   .to = hide.hidden ? 1 : 0});
  }
  transaction.after_teleports([&world, &character] {
    mark_unsaved(world, character);
    if (!character.presence || !character.record.hidden) return;
    cancel_trade(character, fmt::format("{} has left.", character.name()));
    release_all(world, character);
  });
  return {};
}

Staged stage(const Context& context, const Call& call) {
  return call_script(context.transaction, context.character(), call.name, call.args)
      .map(
          [](std::string json) { return reporting("result", OpResult::Payload{std::move(json)}); });
}

}  // namespace op
}  // namespace troupe
