#pragma once

#include "shared/presence/events.h"
#include "tests/vectors/random_state.h"

// The public state that protocol version 2 adds, from a seed.
namespace troupe::test {

// Of every size up to max_exact and of either sign. Many are at an edge, or whole.
inline Milli random_number(Random& random) {
  constexpr std::array<Milli, 8> edges = {0,    1,         999,           1000,
                                          1001, INT32_MAX, max_exact - 1, max_exact};
  Milli size = pick(edges, random);
  if (!random.one_in(4)) {
    const uint32_t shift = random.below(53);
    size = static_cast<Milli>(random.next() & max_exact) >> shift;
    if (random.one_in(4)) size -= size % milli_one;
  }
  return random.one_in(2) ? size : -size;
}

inline void add_random_properties(const Content& content, PropertyOwner on, uint8_t piece,
                                  Random& random, std::vector<PublicProperty>& values) {
  // Bytes past 127 would show a `char` whose sign differs.
  constexpr std::array texts = {"", "Reeds", "Зоя \"名\""};
  for (const PropertyDef& def : content.properties) {
    if (def.on != on || def.audience != Audience::everyone || random.one_in(2)) continue;
    PropertyValue value{.type = def.type};
    if (def.type == PropertyType::whole) value.number = random_number(random);
    if (def.type == PropertyType::flag) value.number = random.below(2);
    if (def.type == PropertyType::text) value.text = pick(texts, random);
    values.push_back({piece, content.properties.ref_of(def), value});
  }
}

template <class Def>
std::vector<Ref<Def>> random_public_rows(const Table<Def>& table, Random& random) {
  std::vector<Ref<Def>> refs;
  for (const Def& def : table) {
    if (def.is_public && random.one_in(3)) refs.push_back(table.ref_of(def));
  }
  return refs;
}

inline Status random_status(const Content& content, const Figure& figure, Random& random) {
  Status status;
  status.vitals.resize(content.public_vitals.size());
  for (uint8_t& percent : status.vitals) percent = static_cast<uint8_t>(random.below(101));
  status.effects = random_public_rows(content.effects, random);
  status.tags = random_public_rows(content.tags, random);
  add_random_properties(content, PropertyOwner::character, 0, random, status.properties);
  for (size_t piece = 0; piece < figure.worn.size(); ++piece) {
    if (!random.one_in(4)) continue;
    add_random_properties(content, PropertyOwner::item, static_cast<uint8_t>(piece), random,
                          status.piece_properties);
  }
  return status;
}

inline ActionEvent random_hit(uint32_t seq, Tick tick, Random& random) {
  ActionEvent hit{.kind = EventKind::hit, .seq = seq, .tick = tick};
  if (!random.one_in(4)) hit.target = {first_dynamic_entity + (random.next() >> 24)};
  hit.amount = INT32_MAX >> random.below(32);
  return hit;
}

}  // namespace troupe::test
