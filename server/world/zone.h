#pragma once

#include <map>
#include <set>
#include <vector>

#include "server/world/character.h"
#include "server/world/character_list.h"
#include "server/world/piles.h"

namespace troupe {

// A zone's own identity, apart from its definition. It outlives a reload, and is never reused.
using ZoneId = Id<struct ZoneTag>;

struct Corpse {
  PublicState state;
  Sheet outfit;  // by key, so that the look outlives a reload
};

struct Prop {
  Thing thing;
  EntityId carrier;
};

// One running copy of a zone's definition, and all that is in it. Nothing here refers to another
// zone, so what happens in one costs the others nothing.
struct Zone {
  ZoneId id;
  Ref<ZoneDef> definition;
  std::string address;     // see zone_address()
  bool is_served = true;   // by this node; see sharing.h
  bool announced = false;  // to the scripts
  Tick last_played = 0;    // for an instance: when it last had a player, or opened

  CharacterList characters;
  // For an instance: those who may log in to it. Any other was in an earlier one of its name.
  std::set<CharacterId> absentees;
  std::vector<Corpse> corpses;
  Piles ground;
  // Both by fixture.
  std::map<EntityId, Prop> props;
  std::map<EntityId, Character*> seat_occupants;

  template <class Visit>
  void each_loose_prop(const Visit& visit) const {
    for (const auto& [fixture, prop] : props) {
      if (!prop.carrier) visit(prop.thing);
    }
  }
  // All that lies about: the props, and then the piles.
  template <class Visit>
  void each_thing(const Visit& visit) const {
    each_loose_prop(visit);
    for (const auto& [item, pile] : ground) visit(pile.thing);
  }
};

struct Place {
  Zone* zone = nullptr;
  Vec3 position;
  Angle yaw = 0;
};

}  // namespace troupe
