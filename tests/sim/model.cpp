#include "tests/sim/model.h"

#include <algorithm>
#include <cmath>

namespace troupe::sim {
namespace {

std::string request_name(uint64_t nonce, uint64_t seq) {
  return fmt::format("{:016x}:{}", nonce, seq);
}

template <class... Kinds>
bool is_one_of(const Command& command) {
  return (std::holds_alternative<Kinds>(command) || ...);
}

}  // namespace

void Model::on_request(const std::string& name, uint64_t nonce, uint64_t seq,
                       const Command& command, const TradeView& trade) {
  requests_[request_name(nonce, seq)] = {name, command,
                                         is_one_of<cmd::Accept>(command) ? trade : TradeView{}};
}

size_t Model::on_reply(uint64_t nonce, const Reply& reply) {
  const std::string id = request_name(nonce, reply.seq);
  Request& request = requests_.at(id);
  const std::string_view verb = name_of(request.command);
  // The client says this when it cannot know.
  if (reply.refusal && reply.refusal->code == Error::disconnected) return 0;
  if (reply.refusal) {
    request.refused = true;
    if (request.done_in) run_.fail("once", "{} {} was done, yet refused", verb, id);
    return 0;
  }
  run_.count(fmt::format("done: {}", verb));
  if (!is_durable(request.command)) return 0;
  const bool must_have_deed = is_one_of<cmd::Drop, cmd::Take>(request.command);
  if (!request.stored || request.stored->refusal || request.stored->item != reply.item ||
      (must_have_deed && !request.done_in)) {
    run_.fail("acknowledged", "{} was told that {} {} is done, but the disk does not say so",
              request.name, verb, id);
  }
  // A verb is answered when it starts, so its deed may be stored before the reply is delivered.
  if (is_one_of<cmd::Gather, cmd::Craft, cmd::Use, cmd::Perform>(request.command)) return 0;
  return request.done_in.value_or(0);
}

void Model::on_commit(std::span<const Batch> batches) {
  bool items_changed = false;
  for (const Batch& batch : batches) {
    if (batch.number <= last_batch_) continue;
    last_batch_ = batch.number;
    for (const CharacterRecord& record : batch.characters) {
      book_.meet(record);
      for (const Outcome& outcome : record.outcomes) on_outcome(outcome);
    }
    for (const Deed& deed : batch.deeds) on_deed(deed);
    for (const KeptAnswer& answer : batch.answers) on_answer(answer);
    if (unanswered_backend_deeds_ != 0 || unanswered_npc_deeds_ != 0)
      run_.fail("once", "a change by the backend and its answer are not in one batch");
    items_changed = items_changed || !batch.deeds.empty();
  }
  if (items_changed) book_.check_nesting();
}

void Model::on_outcome(const Outcome& outcome) {
  const std::string id = request_name(outcome.nonce, outcome.seq);
  const auto request = requests_.find(id);
  if (request == requests_.end() || request->second.stored) {
    run_.fail("once", "request {} ran twice, or was never sent", id);
    return;
  }
  request->second.stored = outcome;
}

void Model::on_answer(const KeptAnswer& answer) {
  const std::string key = answer.key.substr(0, answer.key.find('\n'));
  if (!answers_.emplace(key, answer.body).second)
    run_.fail("once", "the backend's {} ran twice", key);
  // A kick has no deed, and nor has a command that moves a single log to where it is.
  if (answer.status >= 300 || answer.key.find("/kick") != std::string::npos) return;
  if (answer.key.find("/commands") == std::string::npos) {
    --unanswered_backend_deeds_;
  } else if (unanswered_npc_deeds_ > 0) {
    --unanswered_npc_deeds_;
  }
}

std::optional<std::string> Model::stored_answer(const std::string& key) const {
  const auto found = answers_.find(key);
  return found == answers_.end() ? std::nullopt : std::optional(found->second);
}

bool Model::on_backend_deed(const Deed& deed) {
  const Cause& cause = deed.cause;
  if (cause.actor != "api" && cause.request != "api") return false;
  ++(cause.actor == "api" ? unanswered_backend_deeds_ : unanswered_npc_deeds_);
  const Units promised = cause.reason == "gift" ? Units{{"wheat", 2}} : Units{};
  if (cause.reason != "create" && units_made(deed) != promised)
    run_.fail("conserved", "the backend's {} made the wrong units", cause.reason);
  return true;
}

void Model::on_deed(const Deed& deed) {
  const Cause& cause = deed.cause;
  run_.trace("disk: {} {} {}, {} item rows", cause.actor, cause.reason, cause.request,
             deed.items.size());
  if (!deed.items.empty()) run_.count("stored: " + cause.reason);
  const auto found = requests_.find(cause.request);
  if (found == requests_.end()) {
    if (!on_backend_deed(deed)) check_unasked(deed);
    book_.apply(deed);
    return;
  }
  Request& request = found->second;
  // A blow may kill after its transient command, whose outcome is not stored, has been answered.
  const bool is_stored = request.stored ? !request.stored->refusal : !is_durable(request.command);
  if (request.done_in || request.refused || !is_stored) {
    run_.fail("once", "{} {} took effect twice, after a refusal, or with no outcome stored",
              cause.reason, cause.request);
  }
  check_asked(deed, request);
  book_.apply(deed);
  check_result(request);
  request.done_in = book_.latest_version(request.name);
}

// Unasked, items only come with a new character and go by lying on the ground for too long.
void Model::check_unasked(const Deed& deed) {
  const bool creates = deed.cause.reason == "create" && created_.insert(deed.cause.actor).second;
  const int64_t lifetime_ms = int64_t{recipes_.rules.ground_decay_ticks} * tick_ms;
  const auto has_lain = [&](int64_t dropped_ms) {
    // A world that is born under a wrong clock keeps that time, which is whole hours out.
    const double real_ms = std::remainder(static_cast<double>(dropped_ms - start_ms_), 3'600'000);
    return real_ms >= 0 && run_.now_ms - static_cast<int64_t>(real_ms) >= lifetime_ms;
  };
  for (const auto& [before, after, merged_into, is_mere_wear] : deed.items) {
    const bool given =
        creates && !before && after && book_.name_of(after->holder) == deed.cause.actor;
    const bool decayed = before && !after && !character_of(before->holder) &&
                         has_lain(std::get<OnGround>(before->holder).dropped_ms);
    if (!given && !decayed)
      run_.fail("conserved", "{} changed an item, and nobody asked for it", deed.cause.reason);
  }
}

void Model::check_asked(const Deed& deed, const Request& request) {
  if (units_made(deed) != units_promised(request)) {
    run_.fail("conserved", "{} {} made or destroyed the wrong units", deed.cause.reason,
              deed.cause.request);
  }
  check_handovers(deed, request);
}

void Model::check_handovers(const Deed& deed, const Request& request) {
  const std::set<Handover> moved = handovers_in(deed);
  if (is_one_of<cmd::Accept>(request.command)) {
    const TradeView& trade = request.trade;
    std::set<Handover> agreed;
    for (const Item& item : trade.mine)
      agreed.insert({item.id, item.count, request.name, trade.partner});
    for (const Item& item : trade.theirs)
      agreed.insert({item.id, item.count, trade.partner, request.name});
    if (moved != agreed) {
      run_.fail("trade", "{} and {} agreed on {} items for {}, but a commit moved {}", request.name,
                trade.partner, trade.mine.size(), trade.theirs.size(), moved.size());
    }
    if (!trade.mine.empty() && !trade.theirs.empty()) run_.count("stored: two-sided trade");
    return;
  }
  for (const Handover& move : moved) {
    const bool dropped = move.from == request.name && move.to.empty();
    const bool taken = move.from.empty() && move.to == request.name;
    if (!(dropped && is_one_of<cmd::Drop>(request.command)) &&
        !(taken && is_one_of<cmd::Take>(request.command))) {
      run_.fail("one place", "{} by {} gave item {} to \"{}\"", deed.cause.reason, request.name,
                move.item.value, move.to);
    }
  }
}

// The item that the reply names is now where the player wanted it.
void Model::check_result(const Request& request) {
  const HeldItem* held = book_.find(request.stored ? request.stored->item : ItemId{});
  const bool owned = held != nullptr && book_.name_of(held->holder) == request.name;
  bool as_asked = true;
  if (const auto* drop = std::get_if<cmd::Drop>(&request.command)) {
    as_asked = held != nullptr && !character_of(held->holder) &&
               held->item.count == drop->count.value_or(held->item.count);
  } else if (const auto* take = std::get_if<cmd::Take>(&request.command)) {
    as_asked = owned && held->item.id == take->item;
  } else if (const auto* equip = std::get_if<cmd::Equip>(&request.command)) {
    as_asked = owned && held->item.id == equip->item && held->item.location.worn();
  } else if (is_one_of<cmd::Unequip>(request.command)) {
    as_asked = owned && !held->item.location.worn();
  } else if (const auto* put = std::get_if<cmd::Put>(&request.command)) {
    const bool merged = held != nullptr && held->item.id == put->target;
    as_asked = owned && (merged || held->item.location == Location{.container = put->target});
    if (merged) run_.count("stored: merge");
    if (owned && !merged && held->item.id != put->item) run_.count("stored: split");
  }
  if (!as_asked)
    run_.fail("as asked", "{} by {} did something else", name_of(request.command), request.name);
}

Model::Units Model::units_promised(const Request& request) const {
  Units units;
  const VerbDef* verb = nullptr;
  if (const auto* gather = std::get_if<cmd::Gather>(&request.command)) {
    const EntityId node = recipes_.find_fixture(recipes_.zones.find("village"), gather->node);
    verb = &recipes_.verbs[recipes_.fixture(node)->verb];
  } else if (const auto* craft = std::get_if<cmd::Craft>(&request.command)) {
    verb = recipes_.verbs.get(craft->recipe);
  } else if (const auto* use = std::get_if<cmd::Use>(&request.command)) {
    const HeldItem* used = book_.find(use->item);
    units[used == nullptr ? "" : used->item.key] = -1;
  }
  if (verb == nullptr) return units;
  for (const auto& [item, count] : verb->gives) units[recipes_.items[item].key] += count;
  for (const auto& [item, count] : verb->consumes) units[recipes_.items[item].key] -= count;
  return units;
}

Model::Units Model::units_made(const Deed& deed) {
  Units units;
  for (const ItemChange& change : deed.items) {
    if (change.before) units[change.before->item.key] -= change.before->item.count;
    if (change.after) units[change.after->item.key] += change.after->item.count;
  }
  std::erase_if(units, [](const auto& entry) { return entry.second == 0; });
  return units;
}

std::set<Model::Handover> Model::handovers_in(const Deed& deed) const {
  std::set<Handover> moved;
  for (const auto& [before, after, merged_into, is_mere_wear] : deed.items) {
    if (!before || !after || character_of(before->holder) == character_of(after->holder)) continue;
    moved.insert({after->item.id, after->item.count, book_.name_of(before->holder),
                  book_.name_of(after->holder)});
  }
  return moved;
}

}  // namespace troupe::sim
