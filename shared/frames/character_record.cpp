#include "shared/frames/character_record.h"

#include "shared/frames/field_coder.h"
#include "shared/frames/motion_record.h"
#include "shared/presence/movement.h"

namespace troupe {
namespace {

// A record guards these with one flag, and the rare ones among them with another, so that the
// common record is a few bits.
constexpr Parts occasional_parts = ~(part::entity | part::motion | part::head);
constexpr Parts rare_parts =
    occasional_parts & ~(part::stance | part::jump | part::action | part::figure);

// What `appearance` relies on.
bool is_wearable(const Content& content, Ref<BodyDef> body, std::span<const WornPiece> worn) {
  if (!body) return false;
  const WornPiece* last = nullptr;
  int in_slot = 0;
  for (const WornPiece& piece : worn) {
    if (last != nullptr && piece.slot.index < last->slot.index) return false;
    in_slot = last != nullptr && last->slot == piece.slot ? in_slot + 1 : 1;
    const BodySlot* slot = content.bodies[body].find_slot(piece.slot);
    if (slot == nullptr || !slot->drawn || in_slot > slot->capacity) return false;
    if (content.items[piece.item].find_look(body) == nullptr) return false;
    last = &piece;
  }
  return true;
}

// A rider's follows from its mount's, so on the wire it stands still at the origin.
Motion motion_on_wire(const PublicState& state) {
  return state.pose.riding ? Motion{} : state.motion;
}

// Where an event's target and amount wait, since a record's extensions come before its events.
struct EventDetail {
  size_t event = 0;  // its place in the record
  EntityId target;
  int32_t amount = 0;
};

// All of a record after its motion, as docs/frames.md lays it out. It says where each part goes,
// and the list of fields says what is in it.
template <class Stream, class State>
struct RecordCoder : FieldCoder<Stream> {
  using FieldCoder<Stream>::stream, FieldCoder<Stream>::content;

  const PublicState& before;
  State& after;  // a reader's starts blank
  // A writer starts with the parts that have changed, and a reader collects those that it finds.
  Parts parts = 0;
  std::vector<EventDetail> details;

  template <Parts wanted>
  void code_parts(Parts only = wanted) {
    const auto code_field = [&](PublicField field, auto kind, const auto& old, auto& value) {
      // After a failure there may be no body to read the looks against.
      if ((field.part & only) == 0 || !stream.ok()) return;
      this->code(kind, old, value);
      if (Stream::reading) parts |= field.part;
    };
    for_each_field<wanted>(code_field, before, after);
  }

  bool changed(Parts some) { return stream.flag((parts & some) != 0); }

  template <Parts wanted>
  void code_if_changed() {
    if (changed(wanted)) code_parts<wanted>();
  }

  void code_figure() {
    code_if_changed<part::looks>();
    code_parts<part::worn>();
    const Ref<BodyDef> wearer = ((parts & part::looks) != 0 ? after : before).figure.body;
    if (Stream::reading && stream.ok() && !is_wearable(content, wearer, after.figure.worn)) {
      stream.fail("a body cannot wear what it is given");
    }
  }

  void code_details(size_t max_events) {
    this->code_size(details, max_events);
    for (auto& [event, target, amount] : details) {
      event = stream.count(event, 0, max_events);
      if (stream.flag(static_cast<bool>(target))) target.value = stream.id(target.value);
      amount = static_cast<int32_t>(stream.count(amount, this->value_order, INT32_MAX));
    }
  }

  void code_rare_parts(size_t event_count, size_t max_events) {
    code_if_changed<part::head_yaw>();
    code_if_changed<part::carrying>();
    code_if_changed<part::seat>();
    code_parts<part::flags>();
    code_if_changed<part::death>();
    if (changed(part::corpse | part::name)) {
      code_parts<part::corpse>();
      code_parts<part::name>();
    }
    if (changed(part::events)) {
      assign(after.event_seq, stream.id(static_cast<uint32_t>(after.event_seq - event_count)));
    }
    stream.extensions(parts / part::extension(0), [&](uint64_t number) {
      if (number >= part::extension_count) return;
      const Parts which = part::extension(number);
      which == part::event_details ? code_details(max_events) : code_parts<part::extensions>(which);
    });
  }

  // A reader numbers them on from `event_seq`, which counts the unknown ones too.
  void code_events(auto& events, size_t most) {
    const size_t count = stream.count(events.size(), 0, most);
    [[maybe_unused]] auto detail = details.begin();
    for (size_t index = 0; index < count && stream.ok(); ++index) {
      ActionEvent event = Stream::reading ? ActionEvent{} : events[index];
      const uint64_t number = stream.number(static_cast<uint8_t>(event.kind), this->kind_order);
      this->code_key(event.key);
      if constexpr (Stream::reading) {
        event = {static_cast<EventKind>(number), event.key, ++after.event_seq, this->now};
        if (detail != details.end() && detail->event == index) {
          event.target = detail->target;
          event.amount = (detail++)->amount;
        }
        if (number >= event_kind_count) continue;
        const size_t keys = event_key_count(content, event.kind);
        if (event.key != no_index && keys > 0 && event.key >= keys) {
          stream.fail("an event is not in the content");
        }
        events.push_back(event);
      }
    }
  }

  void code_record(auto& events, size_t max_events) {
    code_if_changed<part::head>();
    if (!stream.flag((parts & occasional_parts) != 0 || !events.empty())) return;
    code_if_changed<part::stance>();
    code_if_changed<part::jump>();
    code_if_changed<part::action>();
    if (changed(part::figure)) code_figure();
    if (changed(rare_parts)) code_rare_parts(events.size(), max_events);
    code_events(events, max_events);
  }
};

}  // namespace

void write_character(const Content& content, Tick tick, const PublicState& before,
                     const PublicState& after, std::span<const ActionEvent> events,
                     BitWriter& out) {
  // Each event adds one to the sequence, so it is sent only when the events do not explain it.
  const bool renumbered =
      static_cast<uint32_t>(before.event_seq + events.size()) != after.event_seq;
  Parts changed = renumbered ? Parts{part::events} : 0;
  const auto compare = [&](PublicField field, auto /*kind*/, const auto& old, const auto& value) {
    if (old != value) changed |= field.part;
  };
  for_each_field<~(part::entity | part::motion | part::events)>(compare, before, after);
  write_motion(content.rules, motion_on_wire(before), motion_on_wire(after), out);
  RecordCoder<BitWriter, const PublicState> coder{{out, content, tick}, before, after, changed};
  for (size_t index = 0; index < events.size(); ++index) {
    if (!events[index].target && events[index].amount == 0) continue;
    coder.details.push_back({index, events[index].target, events[index].amount});
    coder.parts |= part::event_details;
  }
  coder.code_record(events, events.size());
}

CharacterUpdate read_character(const Content& content, Tick tick, const PublicState& known,
                               Tick silent_ticks, size_t max_events, BitReader& in) {
  CharacterUpdate record{.state = {.motion = motion_on_wire(known), .event_seq = known.event_seq}};
  for (Tick step = 0; step < silent_ticks; ++step) advance(content.rules, record.state.motion);
  read_motion(content.rules, in, record.state.motion);
  RecordCoder<BitReader, PublicState> coder{{in, content, tick}, known, record.state};
  coder.code_record(record.events, max_events);
  record.parts = coder.parts | part::motion | part::events;
  return record;
}

void apply_record(const CharacterUpdate& record, PublicState& state) {
  const auto copy = [&](PublicField field, auto /*kind*/, const auto& from, auto& to) {
    if ((record.parts & field.part) != 0) to = from;
  };
  // Most records hold no more than these, which spares asking after each of the other fields.
  constexpr Parts usual = part::motion | part::head | part::events;
  for_each_field<usual>(copy, record.state, state);
  if ((record.parts & ~usual) != 0) for_each_field<~usual>(copy, record.state, state);
}

}  // namespace troupe
