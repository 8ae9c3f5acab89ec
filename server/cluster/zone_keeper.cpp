#include "server/cluster/zone_keeper.h"

#include "server/engine/log.h"
#include "server/json/ids.h"
#include "server/world/placement.h"
#include "server/world/reload.h"
#include "server/world/serving.h"

namespace troupe::cluster {
namespace {

constexpr int64_t sweep_every_ms = 10'000;
constexpr int64_t trusted_for_ms = 1000;  // where an instance was found
constexpr size_t max_zones_given_per_tick = 32;

bool is_instance(const std::string& address) {
  return !instance_in(address).empty();
}

bool has_players(const Zone& zone) {
  return std::any_of(zone.characters.begin(), zone.characters.end(),
                     [](const auto& entry) { return entry.second->is_player(); });
}

Words take_absentees(Zone& zone) {
  Words words = {zone.address};
  for (const CharacterId id : std::exchange(zone.absentees, {}))
    words.push_back(std::to_string(id.value));
  return words;
}

// Where its piles and NPCs belong, if it does not run.
const std::string& heir_of(const Content& content, const std::string& address) {
  return content.zones[spot_for(content, {key_in(address)}).zone].key;
}

}  // namespace

ZoneKeeper::ZoneKeeper(Engine& engine, Roster& roster, Mailbox& mailbox)
    : engine_(engine), world_(engine.world()), roster_(roster), mailbox_(mailbox) {
  mailbox_.on("zone", 1, [this](const Mailbox::Mail& mail) {
    note_holder(mail.words[0], roster_.own_name());
    wish(mail.words[0], Purpose::serve);
    expect(mail.words[0], mail.words);
  });
  mailbox_.on("absentees", 1,
              [this](const Mailbox::Mail& mail) { expect(mail.words[0], mail.words); });
}

// Null unless the content runs such a zone.
Zone* ZoneKeeper::zone_or_shell(const std::string& address) {
  if (Zone* open = world_.zone_at(address)) return open;
  const Ref<ZoneDef> def = world_.content->zones.find(key_in(address));
  if (!def || !world_.content->zones[def].instanced || !is_instance(address)) return nullptr;
  return &open_zone(world_, def, instance_in(address));
}

void ZoneKeeper::expect(const std::string& address, const Words& absentees) {
  Zone* zone = absentees.size() > 1 ? zone_or_shell(address) : nullptr;
  if (zone == nullptr) return;
  for (const std::string& id : std::span(absentees).subspan(1))
    zone->absentees.insert({parse_id(id).value_or(0)});
}

void ZoneKeeper::note_holder(const std::string& address, const std::string& node) {
  if (!is_instance(address)) return roster_.note_holder(address, node);
  // Whether this node has it shows in the world, and a wish for it is on its way.
  world_.sharing.instance_nodes[address] = node == roster_.own_name() ? "" : node;
  learnt_ms_[address] = world_.now.steady_ms;
}

std::optional<std::string> ZoneKeeper::holder_of(const std::string& address) {
  if (world_.serves(address) || wishes_.contains(address)) return roster_.own_name();
  if (!is_instance(address)) return roster_.holder_of(address);
  const auto& known = world_.sharing.instance_nodes;
  const auto node = known.find(address);
  if (node != known.end() && !node->second.empty()) return node->second;
  if (busy_.contains(address)) return std::nullopt;
  if (node != known.end() || !world_.sharing.has_peers) return "";
  if (!looking_.insert(address).second) return std::nullopt;
  engine_.batcher().store().ask<std::string>(
      [address](Queries& store) { return store.holder_of({Claim::Kind::zone, address}); },
      [this, address](const Result<std::string>& holder) {
        looking_.erase(address);
        if (!holder || world_.sharing.instance_nodes.contains(address)) return;
        note_holder(address, *holder);
        if (*holder == roster_.own_name() && !busy_.contains(address))
          wish(address, Purpose::serve);
      });
  return std::nullopt;
}

void ZoneKeeper::want(const Lack& lack) {
  if (lack.kind == Lack::Kind::instance_to_open) wish(lack.key, Purpose::serve);
  if (lack.kind == Lack::Kind::instance_to_find) holder_of(lack.key);
}

void ZoneKeeper::wish(const std::string& address, Purpose purpose) {
  if (world_.serves(address)) return;
  Purpose& wished = wishes_.try_emplace(address, purpose).first->second;
  wished = std::max(wished, purpose);
}

void ZoneKeeper::on_view() {
  has_new_view_ = true;
  // The view may be from before a claim.
  for (const std::string& address : held_) {
    if (!is_instance(address)) roster_.note_holder(address, roster_.own_name());
  }
}

void ZoneKeeper::claim(const std::string& address, Purpose purpose) {
  busy_.insert(address);
  engine_.batcher().store().call<Claimed<StoredZones>>(
      [address](Directory& directory) { return directory.claim_zone(address); },
      [this, address, purpose](const Result<Claimed<StoredZones>>& claimed) {
        busy_.erase(address);
        if (!claimed) {
          // With a store that works, it is the zone's rows, and trying at once would not help.
          if (engine_.batcher().progress().failure) return wish(address, purpose);
          return log(Severity::error, "cannot load the zone {}: {}", address,
                     claimed.error().message);
        }
        claimed->rival ? note_holder(address, *claimed->rival)
                       : take_up(address, purpose, *claimed);
      });
}

void ZoneKeeper::take_up(const std::string& address, Purpose purpose,
                         const Claimed<StoredZones>& claimed) {
  const bool has_ended = purpose == Purpose::tidy && claimed.was_free && is_instance(address);
  Zone* zone = has_ended ? nullptr : zone_or_shell(address);
  if (zone == nullptr) {
    if (purpose == Purpose::tidy) tidy(address, *claimed.stored);
    return give(address, "");
  }
  serve_zone(world_, *zone, *claimed.stored, !claimed.was_free);
  held_.insert(address);
  wishes_.erase(address);
  if (!is_instance(address)) {
    log(Severity::info, "serving the zone {}", address);
    roster_.note_holder(address, roster_.own_name());
    residents_are_stale_ = wants_sweep_ = true;
    return;
  }
  world_.sharing.instance_nodes.erase(address);
  if (purpose != Purpose::place || !claimed.was_free) return;
  if (const std::string node = roster_.place_instance(); node != roster_.own_name())
    give(address, node);
}

void ZoneKeeper::tidy(const std::string& address, const StoredZones& stored) {
  if (!is_instance(address)) {
    if (!world_.serves(heir_of(*world_.content, address))) return;
    tidied_.insert(address);
  }
  restore_zones(world_, stored);
  forget_stores(world_, address);
}

void ZoneKeeper::give(const std::string& address, const std::string& node) {
  Words letter = {address};
  if (Zone* zone = world_.zone_at(address); zone != nullptr && zone->is_served) {
    withdraw_zone(world_, *zone);
    letter = take_absentees(*zone);
    residents_are_stale_ |= !is_instance(address);
  }
  held_.erase(address);
  busy_.insert(address);
  note_holder(address, node);
  engine_.batcher().keep(Handover{{Claim::Kind::zone, address}, node});
  engine_.batcher().after_commit([this, address] { busy_.erase(address); });
  if (node.empty()) return;
  if (!is_instance(address)) log(Severity::info, "the zone {} goes to the node {}", address, node);
  mailbox_.send(node, "zone", std::move(letter));
}

void ZoneKeeper::prepare_for(const Content& next) {
  for (const std::string& address : std::set(held_)) {
    const ZoneDef* heir = next.zones.get(address);
    if (!is_instance(address) && (heir == nullptr || heir->instanced)) give(address, "");
  }
  if (std::exchange(residents_are_stale_, false)) engine_.populate();
  tidied_.clear();
  has_new_view_ = wants_sweep_ = true;
}

void ZoneKeeper::review_shells() {
  std::vector<Zone*> shells;
  for (const auto& [address, id] : world_.instances) {
    if (Zone& zone = world_.zones.at(id); !zone.is_served) shells.push_back(&zone);
  }
  for (Zone* shell : shells) {
    if (shell->characters.size() == 0 && shell->absentees.empty()) {
      discard_shell(world_, *shell);
      continue;
    }
    const auto node = world_.sharing.instance_nodes.find(shell->address);
    if (node == world_.sharing.instance_nodes.end() || node->second.empty()) {
      if (!busy_.contains(shell->address)) wish(shell->address, Purpose::place);
    } else if (!shell->absentees.empty()) {
      mailbox_.send(node->second, "absentees", take_absentees(*shell));
    }
  }
}

void ZoneKeeper::review_held(bool is_draining) {
  std::vector<std::string> due;
  for (const std::string& address : held_) {
    const Zone* zone = world_.zone_at(address);
    if (zone == nullptr || is_draining ||
        (has_new_view_ && !is_instance(address) && !has_players(*zone)))
      due.push_back(address);
  }
  size_t given = 0;
  for (const std::string& address : due) {
    if (!world_.serves(address)) {
      give(address, "");  // an instance that has closed
      continue;
    }
    const std::string node = !is_draining           ? roster_.better_for(address)
                             : is_instance(address) ? roster_.place_instance()
                                                    : roster_.best_for(address);
    if (!node.empty() && node != roster_.own_name() && given++ < max_zones_given_per_tick)
      give(address, node);
  }
}

void ZoneKeeper::end_tick(bool is_draining) {
  const int64_t now_ms = world_.now.steady_ms;
  std::erase_if(learnt_ms_, [&](const auto& learnt) {
    if (now_ms - learnt.second < trusted_for_ms) return false;
    world_.sharing.instance_nodes.erase(learnt.first);
    return true;
  });
  if (!engine_.batcher().progress().failure && !engine_.is_stopping()) {
    review_held(is_draining);
    review_shells();
    if (std::exchange(has_new_view_, false)) {
      for (const std::string& zone : roster_.share_of_free_zones(*world_.content))
        wish(zone, Purpose::serve);
      // Such as one that was handed to this node, while its letter is on its way.
      if (const Node* self = roster_.responsive(roster_.own_name())) {
        for (const std::string& zone : self->zones) wish(zone, Purpose::serve);
      }
    }
    std::erase_if(wishes_, [&](const auto& wished) {
      if (busy_.contains(wished.first)) return false;
      if (!world_.serves(wished.first)) claim(wished.first, wished.second);
      return true;
    });
    if (wants_sweep_ || now_ms - swept_ms_ >= sweep_every_ms) sweep();
  }
  if (std::exchange(residents_are_stale_, false)) engine_.populate();
}

// A lost node leaves instances and NPCs behind, and a reload can leave zones.
void ZoneKeeper::sweep() {
  if (std::exchange(is_sweeping_, true)) return;
  wants_sweep_ = false;
  swept_ms_ = world_.now.steady_ms;
  engine_.batcher().store().ask<Strays>(&Queries::strays, [this](const Result<Strays>& strays) {
    is_sweeping_ = false;
    // With older content, this node would take a new zone for one that has ended.
    if (!strays || strays->pack_hash != engine_.pack().whole_hash) {
      swept_ms_ -= sweep_every_ms - beat_ms;
      return;
    }
    for (const std::string& address : strays->zones) {
      const bool is_left =
          is_instance(address) ||
          (!tidied_.contains(address) && world_.serves(heir_of(*world_.content, address)));
      if (is_left && world_.zone_at(address) == nullptr) wish(address, Purpose::tidy);
    }
    for (const CharacterSummary& npc : strays->npcs) bring_in(npc);
  });
}

void ZoneKeeper::bring_in(const CharacterSummary& npc) {
  if (!world_.serves(heir_of(*world_.content, npc.zone))) return;
  engine_.registry().find(npc.name.folded, [this](const Result<CharacterPtr>& found) {
    if (found && !(*found)->presence && !engine_.is_stopping()) enter_world(world_, **found);
  });
}

}  // namespace troupe::cluster
