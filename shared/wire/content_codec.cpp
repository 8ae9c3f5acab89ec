// The field lists in shared/content give each field's own range. Here is the rest of what the
// library relies on: references, order, and what must hold between fields.
// The overloads are static because argument-dependent lookup skips an anonymous namespace.
#include "shared/wire/content_codec.h"

#include "proto/content_generated.h"
#include "shared/core/hash.h"
#include "shared/wire/flat_reader.h"
#include "shared/wire/flat_writer.h"

namespace troupe::flat {

// Over all zones that have areas: the memory that link() takes, and the time.
constexpr int64_t max_stored_tiles = int64_t{8} * max_zone_side_tiles * max_zone_side_tiles;
constexpr int64_t max_painted_tiles = 8 * max_stored_tiles;

// ---- References ----

// The rows that a Ref<Def> points into. They are counted in the buffer, since a reference may point
// to a table that is read later.
template <class Def>
static size_t row_count(const Reader& in) {
  using std::is_same_v;
  const auto count = [](const auto* rows) -> size_t { return rows == nullptr ? 0 : rows->size(); };
  if constexpr (is_same_v<Def, AttributeDef>) return count(in.content->attributes());
  if constexpr (is_same_v<Def, VitalDef>) return count(in.content->vitals());
  if constexpr (is_same_v<Def, EffectDef>) return count(in.content->effects());
  if constexpr (is_same_v<Def, SlotDef>) return count(in.content->slots());
  if constexpr (is_same_v<Def, StateDef>) return count(in.content->states());
  if constexpr (is_same_v<Def, AnimationSet>) return count(in.content->animation_sets());
  if constexpr (is_same_v<Def, BodyDef>) return count(in.content->bodies());
  if constexpr (is_same_v<Def, ItemDef>) return count(in.content->items());
  if constexpr (is_same_v<Def, VerbDef>) return count(in.content->verbs());
  if constexpr (is_same_v<Def, ZoneDef>) return count(in.content->zones());
  if constexpr (is_same_v<Def, TemplateDef>) return count(in.content->templates());
  if constexpr (is_same_v<Def, TagDef>) return count(in.content->tags());
  if constexpr (is_same_v<Def, CurrencyDef>) return count(in.content->currencies());
  if constexpr (is_same_v<Def, Region>) return count(in.body->regions());
  if constexpr (is_same_v<Def, Socket>) return count(in.body->sockets());
  if constexpr (is_same_v<Def, Choice>) return count(in.body->choices());
  if constexpr (is_same_v<Def, BodyState>) return count(in.body->states());
  if constexpr (is_same_v<Def, BodyPart>) return count(in.body->parts());
}

template <class Def>
static void read_field(Reader& in, Spec spec, uint16_t from, Ref<Def>& to) {
  if (from == no_index) {
    in.require(spec.rule.has(Rule::optional), spec.name, "is missing");
  } else if (in.require(from < row_count<Def>(in), spec.name, "points past the last row")) {
    to.index = from;
  }
}

template <class From, class Def>
static void read_field(Reader& in, Spec spec, const Rows<From>* from, Table<Def>& to) {
  read_field(in, spec, from, to.rows);
  in.require_sorted(spec.name, to, [](auto& a, auto& b) { return a.key < b.key; });
}

// ---- What the schema spells in its own way ----

static void read_field(Reader& /*in*/, Spec /*spec*/, const proto::Quaternion* from,
                       std::array<int32_t, 4>& to) {
  if (from != nullptr) to = {from->w(), from->x(), from->y(), from->z()};
}

static proto::TileRect to_struct(As<proto::TileRect> /*type*/, const TileRect& rect) {
  return {rect.min_x, rect.min_z, rect.max_x, rect.max_z};
}

static Offset<proto::Alias> write(Writer& out, As<proto::Alias> /*type*/, const Alias& alias) {
  const auto& [kind, from, to] = alias;
  return out.table(proto::CreateAlias, kind, from, to);
}

static void read(Reader& in, const proto::Alias& from, Alias& to) {
  read_field(in, {"kind"}, from.kind(), to.kind);
  read_field(in, {"old_key", as::key}, from.old_key(), to.from);
  read_field(in, {"new_key", as::key}, from.new_key(), to.to);
}

// ---- Checks ----

template <class T>
static void require_distinct(Reader& in, const char* name, std::vector<T> values) {
  std::sort(values.begin(), values.end());
  in.require(std::adjacent_find(values.begin(), values.end()) == values.end(), name,
             "repeats an entry");
}

static void check(Reader& in, const Formula& formula) {
  in.require(is_well_formed(formula), "steps", "do not make a formula");
}

static void check(Reader& in, const PropertyDef& def) {
  in.require(!def.initial || def.initial->type == def.type, "initial", "is of another type");
}

static void check(Reader& in, const SetDef& set) {
  require_distinct(in, "items", set.items);
}

static void check(Reader& in, const AttributeDef& def) {
  in.require(def.step == 1 || def.step == 10 || def.step == 100 || def.step == 1000, "step",
             "is not 1, 10, 100 or 1000");
  in.require(def.inputs().empty() || def.kind == AttributeKind::derived, "terms",
             "is only for a derived attribute");
}

static void check(Reader& in, const AnimationSet& set) {
  in.require(set.by_state.size() == row_count<StateDef>(in), "by_state",
             "does not have one entry for each state");
}

static void check(Reader& in, const Choice& choice) {
  in.require(!choice.options.empty(), "options", "is empty");
  std::vector<std::string> keys;
  keys.reserve(choice.options.size());
  for (const ChoiceOption& option : choice.options) keys.push_back(option.key);
  require_distinct(in, "options", std::move(keys));
}

static void check(Reader& in, const Region& region) {
  require_distinct(in, "slots", region.slots);
}

static void check(Reader& in, const TextureLayer& layer) {
  require_distinct(in, "parts", layer.parts);
}

static void check(Reader& in, const BodyDef& body) {
  in.require_sorted("slots", body.slots, [](auto& a, auto& b) { return a.slot < b.slot; });
  in.require(body.default_state || body.states.rows.empty(), "default_state", "is missing");
}

static void read(Reader& in, const proto::BodyDef& from, BodyDef& to) {
  in.body = &from;
  read_listed(in, from, to);
}

// A look's sockets are its body's. That is its first field, so a bad one stops the reading in time.
static void read(Reader& in, const proto::ItemLook& from, ItemLook& to) {
  if (from.body() < row_count<BodyDef>(in)) in.body = in.content->bodies()->Get(from.body());
  read_listed(in, from, to);
}

static void check(Reader& in, const ItemDef& item) {
  in.require_sorted("looks", item.looks, [](auto& a, auto& b) { return a.body < b.body; });
}

static void check(Reader& in, const EmoteDef& emote) {
  in.require(emote.enter_state || emote.enter_ticks == 0, "enter_state", "is missing");
  in.require(emote.exit_state || emote.exit_ticks == 0, "exit_state", "is missing");
}

static void check(Reader& in, const TileRect& rect) {
  in.require(rect.max_x >= rect.min_x, "max_x", "is below min_x");
  in.require(rect.max_z >= rect.min_z, "max_z", "is below min_z");
}

static void check(Reader& in, const ZoneDef& zone) {
  in.within("bounds' width", zone.bounds.max_x - zone.bounds.min_x, 1, max_zone_side_tiles);
  in.within("bounds' depth", zone.bounds.max_z - zone.bounds.min_z, 1, max_zone_side_tiles);
  in.require(zone.exit || !zone.instanced, "exit", "is missing");
}

static void check(Reader& in, const FixtureDef& fixture) {
  in.require(fixture.state || fixture.kind != FixtureKind::seat, "state", "is missing");
  in.require(fixture.verb || fixture.kind != FixtureKind::node, "verb", "is missing");
  in.require(fixture.container || fixture.kind != FixtureKind::chest, "container", "is missing");
  in.require(fixture.to || fixture.kind != FixtureKind::door, "to", "is missing");
}

static void check(Reader& in, const TemplateDef& def) {
  for (size_t index = 0; index < def.items.size(); ++index) {
    const uint16_t inside = def.items[index].inside;
    if (!in.require(inside == no_index || inside < index, "inside", "is not an earlier entry")) {
      return in.blame("items", index, {});
    }
  }
}

static void check(Reader& in, const Rules& rules) {
  in.require(!rules.conditions.empty(), "conditions", "is empty");
  require_distinct(in, "conditions", rules.conditions);
}

static int64_t shared_tiles(const TileRect& a, const TileRect& b) {
  const int64_t width = std::min(a.max_x, b.max_x) - std::max(a.min_x, b.min_x);
  const int64_t depth = std::min(a.max_z, b.max_z) - std::max(a.min_z, b.min_z);
  return width > 0 && depth > 0 ? width * depth : 0;
}

static void check(Reader& in, const Content& content) {
  in.require_sorted("fixtures", content.fixtures, [](auto& a, auto& b) {
    return a.zone == b.zone ? a.key < b.key : a.zone < b.zone;
  });
  in.require_sorted("aliases", content.aliases, [](auto& a, auto& b) {
    return a.kind == b.kind ? a.from < b.from : a.kind < b.kind;
  });
  in.require_sorted("data", content.data, [](auto& a, auto& b) { return a.path < b.path; });
  int64_t stored = 0;
  int64_t painted = 0;
  for (const ZoneDef& zone : content.zones) {
    if (!zone.areas.empty()) stored += shared_tiles(zone.bounds, zone.bounds);
    for (const TerrainArea& area : zone.areas) painted += shared_tiles(area.tiles, zone.bounds);
  }
  in.within("the number of tiles in all zones", stored, 0, max_stored_tiles);
  in.within("the number of tiles in all areas", painted, 0, max_painted_tiles);
  const TemplateDef& usual = content.templates[content.rules.default_template];
  in.require(content.bodies.get(usual.looks.body) != nullptr, "rules.default_template",
             "has a body that does not exist");
}

}  // namespace troupe::flat

namespace troupe {

Bytes encode_content(const Content& content) {
  flat::Writer out;
  const auto root = flat::write(out, flat::As<proto::Content>{}, content);
  const auto bytes = out.finish(root, proto::ContentIdentifier());
  return {bytes.begin(), bytes.end()};
}

Result<Pack> decode_content(Bytes compiled) {
  if (compiled.size() > max_compiled_content_bytes) {
    return refuse(Error::too_large, "The compiled content has {} bytes; the limit is {}.",
                  compiled.size(), max_compiled_content_bytes);
  }
  // A vector's storage is aligned for any scalar.
  const auto* root = flat::verified_root<proto::Content>(compiled, proto::ContentIdentifier());
  if (root == nullptr) {
    return refuse(Error::bad_request, "These {} bytes are not compiled content.", compiled.size());
  }
  flat::Reader in(compiled.size());
  in.content = root;
  auto content = std::make_shared<Content>();
  flat::read(in, *root, *content);
  if (!in.ok()) return refuse(Error::bad_request, "In the content, {}.", in.problem());
  TROUPE_TRY(link(*content));
  const uint64_t hash = Fnv1a().bytes(compiled).value();
  return Pack{std::move(content), std::make_shared<const Bytes>(std::move(compiled)), hash, hash};
}

Result<Pack> decode_server_content(Bytes whole) {
  return decode_content(std::move(whole)).map([](Pack pack) {
    Content shared = *pack.content;
    remove_server_half(shared);
    pack.compiled = std::make_shared<const Bytes>(encode_content(shared));
    pack.hash = Fnv1a().bytes(*pack.compiled).value();
    return pack;
  });
}

}  // namespace troupe
