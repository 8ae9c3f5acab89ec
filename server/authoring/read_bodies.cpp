#include <map>
#include <set>

#include "server/authoring/plain_keys.h"
#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

// Either `["head", "feet"]` or `{ hat = 5, face = 1 }`.
std::map<std::string, uint8_t> read_capacities(const Value& slots) {
  std::map<std::string, uint8_t> capacities;
  if (slots.is(NodeKind::table)) {
    for (const Value& slot : slots.entries(max_body_rows)) {
      capacities[slot.key()] = slot.number<uint8_t>(as::capacity);
    }
  } else {
    for (const Value& slot : slots.words(max_body_rows)) capacities[slot.word()] = 1;
  }
  return capacities;
}

void declare_slots(Draft& draft) {
  std::set<std::string> keys;
  for (const Value& body : draft.root["body"].entries()) {
    for (const auto& slot : read_capacities(body["slots"])) keys.insert(slot.first);
  }
  if (keys.size() > max_table_rows) {
    draft.root["body"].error("There are {} slots; the limit is {}.", keys.size(), max_table_rows);
  }
  for (const std::string& key : keys) {
    if (draft.content.slots.size() < max_table_rows) draft.content.slots.rows.push_back({key});
  }
}

// Reads one body. Its tables are declared first, since they refer to each other.
class BodyReader {
 public:
  BodyReader(Draft& draft, BodyDef& body)
      : content_(draft.content),
        body_(body),
        source_(draft.root["body"][body.key]),
        sets_(draft.root["animation_set"]),
        fields_(source_, draft.defaults("body")) {}

  void read() {
    read_basics();
    read_animation_set();
    declare_rows(body_.regions, fields_.get("region"), max_regions);
    declare_rows(body_.sockets, fields_.get("socket"), max_body_rows);
    declare_rows(body_.choices, fields_.get("choice"), max_choices);
    declare_rows(body_.states, fields_.get("state"), max_options);
    declare_rows(body_.parts, fields_.get("part"), max_body_parts);
    declare_rows(body_.seats, fields_.get("seat").since_2(), max_body_seats);
    for (BodySeat& seat : body_.seats.rows) read_seat(seat);
    for (Region& region : body_.regions.rows) read_region(region);
    for (Socket& socket : body_.sockets.rows) read_socket(socket);
    for (Choice& choice : body_.choices.rows) read_choice(choice);
    for (BodyState& state : body_.states.rows) read_state(state);
    for (BodyPart& part : body_.parts.rows) read_part(part);
    for (const Value& layer : fields_.get("texture_layers").list(max_texture_layers)) {
      read_texture_layer(layer);
    }
    const Value state =
        body_.states.size() > 1 ? fields_.need("default_state") : fields_.get("default_state");
    body_.default_state = state.ref(body_.states, "body state");
    if (!state && body_.states.size() == 1) body_.default_state = {0};
    check_drawn_pieces();
  }

 private:
  void read_basics() {
    body_.skeleton = body_.key;
    read_keys(content_, fields_, body_);
    if (const Value range = fields_.get("scale")) read_table(content_, range, body_, "scale");
    for (const auto& [key, capacity] : read_capacities(fields_.get("slots"))) {
      const Ref<SlotDef> slot = content_.slots.find(key);
      if (slot) body_.slots.push_back({slot, capacity});
    }
    for (const Value& joint : fields_.get("joints").list()) {
      joint.text();
      joints_.push_back(joint.peek());
    }
  }

  void read_animation_set() {
    const Value named = fields_.get("animation_set");
    body_.animation_set = named ? named.ref(content_.animation_sets, "animation set")
                                : source_.find(content_.animation_sets, body_.key, "animation set");
    const Value listed = fields_.get("clips");
    std::vector<std::string_view> clips;
    for (const Value& entry : listed.list()) {
      Fields clip(entry);
      clip.need("name").text();
      clip.get("seconds").number(as::amount);
      clips.push_back(entry["name"].peek());
    }
    if (listed && body_.animation_set) {
      match_clips(clips, content_.animation_sets.rows[body_.animation_set.index]);
    }
  }

  // Each clip of the set takes the spelling that the model has.
  void match_clips(std::span<const std::string_view> clips, AnimationSet& set) const {
    for (size_t state = 0; state < set.by_state.size(); ++state) {
      std::string& clip = set.by_state[state].clip;
      if (clip.empty() || std::find(clips.begin(), clips.end(), clip) != clips.end()) continue;
      const auto match = std::find_if(clips.begin(), clips.end(),
                                      [&](std::string_view own) { return same_clip(own, clip); });
      if (match != clips.end()) {
        clip = *match;
        continue;
      }
      sets_[set.key]["clips"][content_.states.rows[state].key].error(
          "The body {} has no clip \"{}\".{}", printable(body_.key), printable(clip),
          suggestion(clip, clips));
    }
  }

  std::string read_bone(const Value& bone) const {
    if (bone.is(NodeKind::text) && !joints_.empty() &&
        std::find(joints_.begin(), joints_.end(), bone.peek()) == joints_.end()) {
      bone.dangling("joint", bone.peek(), joints_);
    }
    return bone.text();
  }

  Ref<SlotDef> read_slot(const Value& word) const {
    const std::string key = word.word();
    return key.empty() ? Ref<SlotDef>{} : find_body_slot(content_, body_, word, key);
  }

  // A slot is drawn in one way, by one region or layer or by any number of sockets.
  Ref<SlotDef> claim(Ref<SlotDef> slot, const Value& blamed, const std::string& user) {
    if (!slot) return slot;
    const auto [claimed, is_first] = drawn_by_.try_emplace(slot, user);
    if (!is_first && !(user == by_socket && claimed->second == by_socket)) {
      blamed.error("The slot {} is already drawn by {}.", printable(content_.slots[slot].key),
                   claimed->second);
    }
    return slot;
  }

  void read_region(Region& region) {
    Fields fields(source_["region"][region.key]);
    for (const Value& slot : fields.get("slots").words(max_body_rows)) {
      region.slots.push_back(claim(read_slot(slot), slot, "the region " + printable(region.key)));
    }
    region.choice = fields.get("choice").ref(body_.choices, "choice");
    read_keys(content_, fields, region);
    Fields beside(fields.get("beside"));
    region.beside = beside.need("region").ref(body_.regions, "region");
    read_keys(content_, beside, region, "beside");
  }

  void read_socket(Socket& socket) {
    const Value source = source_["socket"][socket.key];
    Fields fields(source);
    const Value slot = fields.get("slot");
    socket.slot =
        claim(slot ? read_slot(slot) : find_body_slot(content_, body_, source, socket.key), source,
              by_socket);
    socket.bone = read_bone(fields.need("bone"));
    read_keys(content_, fields, socket);
    for (const Value& nudge : fields.get("nudges").entries()) {
      socket.nudges.push_back({nudge.key(), nudge.vector(as::offset)});
    }
    if (const Value stowed = fields.get("stowed")) {
      Fields place(stowed);
      read_keys(content_, place, socket.stowed.emplace());
      socket.stowed->bone = read_bone(place.need("bone"));
    }
  }

  ChoiceOption read_option(const Value& source) const {
    if (!source.is(NodeKind::table)) return {.key = source.word()};
    Fields fields(source);
    check_skeleton(fields.get("skeleton"), body_);
    return {.key = fields.need("key").word(), .mesh = fields.get("mesh").text()};
  }

  void read_choice(Choice& choice) const {
    Fields fields(source_["choice"][choice.key]);
    const Value options = fields.need("options");
    std::set<std::string> seen;
    for (const Value& option : options.list(max_options)) {
      choice.options.push_back(read_option(option));
      const std::string& key = choice.options.back().key;
      if (!seen.insert(key).second) option.error("\"{}\" is listed twice.", printable(key));
    }
    if (options.is(NodeKind::list) && seen.empty()) options.error("Needs at least one option.");
  }

  void read_state(BodyState& state) const {
    Fields fields(source_["state"][state.key]);
    for (const Value& slot : fields.get("loose").words()) {
      state.loose_slots.push_back(read_slot(slot));
    }
    std::sort(state.loose_slots.begin(), state.loose_slots.end());
    read_keys(content_, fields, state);
  }

  void read_seat(BodySeat& seat) const {
    const Value source = source_["seat"][seat.key];
    Fields fields(source);
    read_keys(content_, fields, seat);
    seat.role = fields.get("role").word("chair");
    fields.get("state");
    seat.state = content_.states.find(seat_state_key(source));
    const auto steers = [](const BodySeat& each) { return each.steers; };
    if (seat.steers && std::count_if(body_.seats.begin(), body_.seats.end(), steers) > 1)
      source["steers"].error("Only one seat of a body can steer it.");
  }

  void read_part(BodyPart& part) const {
    Fields fields(source_["part"][part.key]);
    part.bone = read_bone(fields.need("bone"));
    read_keys(content_, fields, part);
  }

  void read_texture_layer(const Value& source) {
    Fields fields(source);
    TextureLayer& layer = body_.texture_layers.emplace_back();
    layer.slot = read_slot(fields.need("slot"));
    // A face may be both painted on and hung with accessories, so a layer may share with sockets.
    const auto claimed = drawn_by_.find(layer.slot);
    if (claimed != drawn_by_.end() && claimed->second == by_socket) drawn_by_.erase(claimed);
    claim(layer.slot, source, "a texture layer");
    for (const Value& part : fields.need("parts").words(max_body_parts)) {
      layer.parts.push_back(part.ref(body_.parts, "part"));
    }
  }

  void check_drawn_pieces() const {
    size_t pieces = 0;
    for (const auto& drawn : drawn_by_) pieces += body_.find_slot(drawn.first)->capacity;
    if (pieces <= max_drawn_pieces) return;
    source_["slots"].error("The drawn slots hold {} items in all; the limit is {}.", pieces,
                           max_drawn_pieces);
  }

  static constexpr const char* by_socket = "a socket";

  Content& content_;
  BodyDef& body_;
  Value source_;
  Value sets_;
  Fields fields_;
  std::vector<std::string_view> joints_;  // empty if the body lists none
  std::map<Ref<SlotDef>, std::string> drawn_by_;
};

}  // namespace

Ref<SlotDef> find_body_slot(const Content& content, const BodyDef& body, const Value& blamed,
                            std::string_view key) {
  const Ref<SlotDef> slot = content.slots.find(key);
  if (body.find_slot(slot) != nullptr) return slot;
  if (blamed.was_skipped(key)) return {};
  std::vector<std::string_view> own;
  own.reserve(body.slots.size());
  for (const BodySlot& other : body.slots) own.push_back(content.slots[other.slot].key);
  blamed.error("The body {} has no slot \"{}\".{}", printable(body.key), printable(key),
               suggestion(key, own));
  return {};
}

void check_skeleton(const Value& skeleton, const BodyDef& body) {
  if (skeleton.text(body.skeleton) == body.skeleton) return;
  skeleton.error("Parts that are merged need one skeleton, and the body {} has \"{}\", not \"{}\".",
                 printable(body.key), printable(body.skeleton), printable(skeleton.peek()));
}

void read_bodies(Draft& draft) {
  declare_slots(draft);
  for (BodyDef& body : draft.content.bodies.rows) BodyReader(draft, body).read();
}

}  // namespace troupe::authoring
