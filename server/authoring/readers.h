#pragma once

#include <string>
#include <vector>

#include "server/authoring/value.h"

// The passes that turn a document into Content, in the order that they run. Every row is declared
// before the first, so any may refer to any. After an error a Ref may be none.
namespace troupe::authoring {

// Takes each definition's `data` out of the document, before any pass could call it unknown.
std::vector<DataEntry> take_data(Node& root, Report& report);

// Those under scripts/, once they have been seen to load.
std::vector<ScriptFile> read_scripts(const std::vector<SourceFile>& files, Report& report);

struct Draft {
  Value root;
  Content content;

  Value defaults(std::string_view kind) const { return root["defaults"][kind]; }
};

void read_facts(Draft& draft);       // tags, currencies and properties
void read_attributes(Draft& draft);  // with vitals and effects
void read_rules(Draft& draft);
void read_animation(Draft& draft);  // states and animation sets
void read_bodies(Draft& draft);     // with slots
void read_actions(Draft& draft);    // emotes and verbs
void read_items(Draft& draft);      // with sets
void read_zones(Draft& draft);      // with fixtures
void read_templates(Draft& draft);
void read_residents(Draft& draft);  // with crowd patterns
void read_aliases(Draft& draft);
void check_formulas(const Draft& draft);
void check_requirement_order(const Draft& draft);
void check_effects(const Draft& draft);
void check_verbs(const Draft& draft);

// These take the linked content of a pack that has had no error so far.
void try_out(const Value& root, const Content& content);
void warn_of_looks(const Value& root, const Content& content);
void warn_of_idle_damage(const Value& root, const Content& content);
void warn_of_idle_keys(const Value& root, const Content& content);
void warn_of_empty_sockets(const Value& root, const Content& content);
void warn_of_no_budget(const Value& root, const Content& content);

// What several passes share.
ContainerLimits read_container(const Draft& draft, const Value& table);
// `{ KEY = VALUE, ... }`
Properties read_properties(const Content& content, const Value& table, PropertyOwner on);
Ref<VerbDef> read_verb_ref(const Draft& draft, const Value& named, VerbKind kind);
// A slot that the body has.
Ref<SlotDef> find_body_slot(const Content& content, const BodyDef& body, const Value& blamed,
                            std::string_view key);
// Meshes that are merged into one have to be skinned to one skeleton.
void check_skeleton(const Value& skeleton, const BodyDef& body);
// A place inside the zone and outside its walls. If it is absent, `owner` takes any blame.
Vec3 read_place(const Value& owner, const Value& position, const ZoneDef& zone, Vec3 absent);
// Reports a zone that is instanced.
void require_single_zone(const Content& content, const Value& blamed, Ref<ZoneDef> zone);
std::string seat_state_key(const Value& fixture);
std::string emote_state_key(std::string_view emote, std::string_view phase = {});

}  // namespace troupe::authoring
