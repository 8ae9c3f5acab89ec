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
  requests_[request_name(nonce, seq)] = {
      name, command, is_one_of<cmd::Accept>(command) ? trade : TradeView{}, run_.now_ms};
}

size_t Model::on_reply(uint64_t nonce, const Reply& reply) {
  const std::string id = request_name(nonce, reply.seq);
  Request& request = requests_.at(id);
  const std::string_view verb = name_of(request.command);
  // The client says this when it cannot know.
  if (reply.refusal && reply.refusal->code == Error::disconnected) return 0;
  if (reply.refusal) {
    request.refused = true;
    run_.count(fmt::format("refused: {}", name_of(reply.refusal->code)));
    if (request.done_in) run_.fail("once", "{} {} was done, yet refused", verb, id);
    return 0;
  }
  run_.count(fmt::format("done: {}", verb));
  if (!is_durable(request.command)) return 0;
  const auto* put = std::get_if<cmd::Put>(&request.command);
  const VerbDef* def = verb_of(request.command);
  const bool is_sale = def != nullptr && def->at_once && !(def->pays.empty() && def->earns.empty());
  const bool must_have_deed = is_one_of<cmd::Drop, cmd::Take>(request.command) || is_sale ||
                              (put != nullptr && !put->chest.empty());
  if (!request.stored || request.stored->refusal || request.stored->item != reply.item ||
      (must_have_deed && !request.done_in)) {
    run_.fail("acknowledged", "{} was told that {} {} is done, but the disk does not say so",
              request.name, verb, id);
  }
  // A verb is answered when it starts, so its deed may be stored before the reply is delivered.
  if (!is_sale && is_one_of<cmd::Gather, cmd::Craft, cmd::Use, cmd::Perform>(request.command))
    return 0;
  if (def != nullptr && !def->at_once) return 0;
  return request.done_in.value_or(0);
}

void Model::on_commit(std::span<const Batch> batches) {
  bool items_changed = false;
  for (const Batch& batch : batches) {
    for (const CharacterRecord& record : batch.characters) {
      book_.meet(record);
      for (const Outcome& outcome : record.outcomes) on_outcome(outcome);
    }
    for (const Deed& deed : batch.deeds) on_deed(deed);
    for (const CharacterRecord& record : batch.characters) {
      book_.check_purse(record.id, record.sheet.currencies);
      referee_.check_stacks(record.sheet);
    }
    for (const Purse& purse : batch.purses) {
      book_.check_purse(purse.character, purse.currencies);
      run_.count("saves of money alone");
    }
    for (const KeptAnswer& answer : batch.answers) on_answer(answer);
    for (const auto& [claim, to, is_loan] : batch.handovers) {
      const bool is_character = claim.kind == Claim::Kind::character;
      if (is_character && !is_loan) ++hand_offs_[claim.key];
      if (to.empty()) continue;
      run_.count(is_loan                           ? "cluster: loans"
                 : is_character                    ? "cluster: characters handed over"
                 : claim.kind == Claim::Kind::zone ? "cluster: zones handed over"
                                                   : "cluster: chests handed over");
    }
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
  // Kicking one who is away has no deed, and nor has moving a single log to where it is.
  if (answer.status >= 300 || answer.body.starts_with(R"({"kicked":false)")) return;
  if (const auto unkept = promises_.find(key);
      unkept != promises_.end() && unkept->second.may_change_nothing) {
    return;
  }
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
  if (cause.reason == "create") {
    check_starting_money(deed);
    return true;
  }
  const auto entry = promises_.extract(cause.request);
  const Promise promise = entry ? entry.mapped() : Promise{};
  if (units_made(deed) != promise.units)
    run_.fail("conserved", "the backend's {} made the wrong units", cause.reason);
  check_payments(deed, promise.payments);
  for (const Handover& move : handovers_in(deed)) {
    const HeldItem* outer = book_.find(move.item);
    while (outer != nullptr && outer->item->id != promise.moved)
      outer = book_.find(outer->item->location.container);
    if (outer == nullptr || move.to != promise.receiver)
      run_.fail("one place", "the backend's {} moved item {}", cause.reason, move.item.value);
  }
  return true;
}

void Model::on_deed(const Deed& deed) {
  const Cause& cause = deed.cause;
  run_.trace("disk: {} {} {}, {} item rows", cause.actor, cause.reason, cause.request,
             deed.items.size());
  if (!deed.items.empty()) run_.count("stored: " + cause.reason);
  referee_.check_binding(deed);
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
  count_race_with_claim(deed, request);
  book_.apply(deed);
  check_result(request);
  request.done_in = book_.latest_version(request.name);
}

// Unasked, items only come with a new character and go by lying on the ground for too long.
// They also end with an instance, and follow a chest that the content moves.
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
    const bool decayed = before && !after && std::holds_alternative<OnGround>(before->holder) &&
                         has_lain(std::get<OnGround>(before->holder).dropped_ms);
    const bool refitted = deed.cause.reason == "content" && before && after &&
                          *before->item == *after->item &&
                          book_.name_of(before->holder) == book_.name_of(after->holder);
    const auto* pile = before && !after ? std::get_if<OnGround>(&before->holder) : nullptr;
    const bool buried = deed.cause.reason == "instance closed" && pile != nullptr &&
                        !instance_in(pile->zone).empty();
    if (refitted) run_.count("stored: item in a moved chest");
    if (!given && !decayed && !refitted && !buried)
      run_.fail("conserved", "{} changed an item, and nobody asked for it", deed.cause.reason);
  }
  creates ? check_starting_money(deed) : check_payments(deed, {});
}

void Model::check_asked(const Deed& deed, const Request& request) {
  if (units_made(deed) != units_promised(request)) {
    run_.fail("conserved", "{} {} made or destroyed the wrong units", deed.cause.reason,
              deed.cause.request);
  }
  is_one_of<cmd::Accept>(request.command) ? check_handovers(deed, request)
                                          : check_reach(deed, request);
  check_payments(deed, payments_promised(request));
  if (const VerbDef* verb = verb_of(request.command))
    referee_.check_cooldown(request.name, *verb, request.asked_ms);
}

void Model::check_handovers(const Deed& deed, const Request& request) {
  const std::set<Handover> moved = handovers_in(deed);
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
  if (trade.my_money != trade.their_money) run_.count("stored: trade of money");
}

// Outside a trade, units pass only between the one who asks and the place that the command names.
void Model::check_reach(const Deed& deed, const Request& request) {
  std::set<std::string> sources{request.name};
  std::string destination = request.name;
  if (is_one_of<cmd::Drop>(request.command)) destination.clear();
  if (const auto* put = std::get_if<cmd::Put>(&request.command);
      put != nullptr && !put->chest.empty())
    destination = chest_name(request.name, put->chest);
  if (const auto* take = std::get_if<cmd::Take>(&request.command)) {
    const HeldItem* held = book_.find(take->item);
    const auto* chest = held != nullptr ? std::get_if<InChest>(&held->holder) : nullptr;
    sources = {chest != nullptr ? chest_name(request.name, chest->chest) : ""};
    if (chest != nullptr) run_.count("stored: take from " + chest->chest);
  }
  for (const auto& [before, after, merged_into, is_mere_wear] : deed.items) {
    // A blow wears its victim's armor where it is.
    if (before && after && before->holder == after->holder &&
        before->item->count == after->item->count)
      continue;
    const bool arrives = after && (!before || before->holder != after->holder);
    if ((before && !sources.contains(book_.name_of(before->holder))) ||
        (arrives && book_.name_of(after->holder) != destination)) {
      run_.fail("one place", "{} by {} moved item {} from or to the wrong place", deed.cause.reason,
                request.name, (before ? before : after)->item->id.value);
    }
  }
}

// Shows that runs reach the case where what was read for one character lacks another's change.
void Model::count_race_with_claim(const Deed& deed, const Request& request) {
  for (const ItemChange& change : deed.items) {
    const auto* chest = change.after ? std::get_if<InChest>(&change.after->holder) : nullptr;
    const auto claim = chest != nullptr ? last_claims_.find(chest->owner) : last_claims_.end();
    if (claim == last_claims_.end()) continue;
    const auto& [name, at_ms] = claim->second;
    if (name != request.name && at_ms >= request.asked_ms)
      return run_.count("stored: put in a vault that another had just read");
  }
}

// The item that the reply names is now where the player wanted it.
void Model::check_result(const Request& request) {
  const HeldItem* held = book_.find(request.stored ? request.stored->item : ItemId{});
  const bool owned = held != nullptr && book_.name_of(held->holder) == request.name;
  const auto* put = std::get_if<cmd::Put>(&request.command);
  bool as_asked = true;
  if (const auto* drop = std::get_if<cmd::Drop>(&request.command)) {
    as_asked = held != nullptr && std::holds_alternative<OnGround>(held->holder) &&
               held->item->count == drop->count.value_or(held->item->count);
  } else if (const auto* take = std::get_if<cmd::Take>(&request.command)) {
    as_asked =
        owned && held->item->count == take->count.value_or(held->item->count) &&
        (held->item->id == take->item || (take->count && held->item->split_from == take->item));
  } else if (const auto* equip = std::get_if<cmd::Equip>(&request.command)) {
    as_asked = owned && held->item->id == equip->item && held->item->location.worn();
  } else if (is_one_of<cmd::Unequip>(request.command)) {
    as_asked = owned && !held->item->location.worn();
  } else if (put != nullptr && !put->chest.empty()) {
    as_asked = held != nullptr &&
               book_.name_of(held->holder) == chest_name(request.name, put->chest) &&
               held->item->count == put->count.value_or(held->item->count);
    run_.count("stored: put in " + put->chest);
  } else if (put != nullptr) {
    const bool merged = held != nullptr && held->item->id == put->target;
    as_asked = owned && (merged || held->item->location == Location{.container = put->target});
    if (merged) run_.count("stored: merge");
    if (owned && !merged && held->item->id != put->item) run_.count("stored: split");
  }
  if (!as_asked)
    run_.fail("as asked", "{} by {} did something else", name_of(request.command), request.name);
}

const FixtureDef* Model::fixture(const std::string& key) const {
  const char* zone = key.ends_with("_yonder") ? "yonder" : "village";
  return recipes_.fixture(recipes_.find_fixture(recipes_.zones.find(zone), key));
}

std::string Model::chest_name(const std::string& character, const std::string& key) const {
  return book_.chest_name(character, *fixture(key));
}

const VerbDef* Model::verb_of(const Command& command) const {
  if (const auto* gather = std::get_if<cmd::Gather>(&command))
    return &recipes_.verbs[fixture(gather->node)->verb];
  if (const auto* craft = std::get_if<cmd::Craft>(&command))
    return recipes_.verbs.get(craft->recipe);
  if (const auto* cast = std::get_if<cmd::Cast>(&command)) return recipes_.verbs.get(cast->spell);
  if (const auto* act = std::get_if<cmd::Perform>(&command)) return recipes_.verbs.get(act->verb);
  const auto* use = std::get_if<cmd::Use>(&command);
  const HeldItem* used = use != nullptr ? book_.find(use->item) : nullptr;
  if (used == nullptr) return nullptr;
  const Ref<VerbDef> verb = recipes_.items.get(used->item->key)->use;
  return verb ? &recipes_.verbs[verb] : nullptr;
}

Units Model::units_promised(const Request& request) const {
  Units units;
  if (const auto* use = std::get_if<cmd::Use>(&request.command)) {
    const HeldItem* used = book_.find(use->item);
    units[used == nullptr ? "" : used->item->key] = -1;
  }
  const VerbDef* verb = verb_of(request.command);
  if (verb == nullptr) return units;
  for (const auto& [item, count] : verb->gives) units[recipes_.items[item].key] += count;
  for (const auto& [item, count] : verb->consumes) units[recipes_.items[item].key] -= count;
  return units;
}

Units Model::units_made(const Deed& deed) {
  Units units;
  for (const ItemChange& change : deed.items) {
    if (change.before) units[change.before->item->key] -= change.before->item->count;
    if (change.after) units[change.after->item->key] += change.after->item->count;
  }
  std::erase_if(units, [](const auto& entry) { return entry.second == 0; });
  return units;
}

std::set<Model::Handover> Model::handovers_in(const Deed& deed) const {
  std::set<Handover> moved;
  for (const auto& [before, after, merged_into, is_mere_wear] : deed.items) {
    if (!before || !after || before->holder == after->holder) continue;
    moved.insert({after->item->id, after->item->count, book_.name_of(before->holder),
                  book_.name_of(after->holder)});
  }
  return moved;
}

}  // namespace troupe::sim
