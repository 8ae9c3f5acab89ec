#include "server/replication/baselines.h"

#include <type_traits>

#include "shared/core/prefetch.h"
#include "shared/frames/state_hash.h"
#include "shared/presence/movement.h"

namespace troupe::replication {
namespace {

void prefetch_lists(const PublicState& state) {
  prefetch_elements(state.figure.options);
  prefetch_elements(state.figure.colors);
  prefetch_elements(state.figure.worn);
}

}  // namespace

template <class State>
uint32_t Baselines<State>::place(EntityId entity, const Vec3& position, bool hidden,
                                 const Encoding& encoding) {
  const auto [index, is_new] = map.place(entity, position, hidden);
  if (index >= rows.size()) rows.resize(index + 1);
  rows[index].entry = {};
  rows[index].was_here = !is_new && encoding.follows_last_tick;
  return index;
}

template <class State>
BitRange Baselines<State>::entry(uint32_t index, Encoding& encoding) {
  Row& row = rows[index];
  if (row.entry.count != 0) return row.entry;
  BitWriter& out = encoding.records;
  const size_t start = out.size();
  if constexpr (std::is_same_v<State, Thing>) {
    write_thing(*encoding.content, row.state, out);
  } else {
    write_character_entry(*encoding.content, encoding.tick, row.state, row.events, out);
  }
  return row.entry = out.since(start);
}

template <class State>
uint64_t Baselines<State>::sum_of_hashes(const InterestSet& set) {
  uint64_t sum = 0;
  for (const uint32_t index : set.indices) {
    Row& row = rows[index];
    if (!row.hash) row.hash = hash_of(row.state);
    sum += *row.hash;
  }
  return sum;
}

template struct Baselines<PublicState>;
template struct Baselines<Thing>;

void update(Baselines<PublicState>& baselines, std::span<const ReplicatedCharacter> characters,
            Encoding& encoding) {
  const Content& content = *encoding.content;
  baselines.map.begin(encoding.view_radius_mm);
  for (; !characters.empty(); characters = characters.subspan(1)) {
    const auto& [now, events, hidden, mount] = characters.front();
    const uint32_t index = baselines.place(
        now->entity, (mount != nullptr ? mount : now)->motion.position, hidden, encoding);
    if (mount != nullptr) baselines.map.tie(index, mount->entity);
    auto& row = baselines.rows[index];
    row.events = events;
    if (characters.size() > 4) {
      prefetch(*characters[4].state);
      prefetch_lists(*characters[2].state);
    }
    // Rows mostly come in order.
    if (index + 4 < baselines.rows.size()) {
      prefetch(baselines.rows[index + 4]);
      prefetch_lists(baselines.rows[index + 2].state);
    }
    if (row.was_here) {
      // Every replica takes this step by itself, so one that explains all needs no record.
      const Motion before = row.state.motion;
      advance(content.rules, row.state.motion);
      if (mount != nullptr) row.state.motion = now->motion;
      if (row.state.motion != before) row.hash.reset();
      if (row.state == *now && events.empty()) continue;
      row.state.motion = before;
      const size_t start = encoding.records.size();
      write_character(content, encoding.tick, row.state, *now, events, encoding.records);
      baselines.map.set_change(index, encoding.records.since(start));
    }
    row.state = *now;
    row.hash.reset();
  }
  baselines.map.finish();
}

void update(Baselines<Thing>& baselines, std::span<const Thing* const> things, Encoding& encoding) {
  baselines.map.begin(encoding.view_radius_mm);
  for (const Thing* now : things) {
    const uint32_t index = baselines.place(now->entity, now->position, false, encoding);
    auto& row = baselines.rows[index];
    if (row.state == *now) continue;
    row.state = *now;
    row.hash.reset();
    if (row.was_here) baselines.map.set_change(index, baselines.entry(index, encoding));
  }
  baselines.map.finish();
}

}  // namespace troupe::replication
