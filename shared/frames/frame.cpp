#include "shared/frames/frame.h"

#include <limits>

#include "shared/frames/field_coder.h"

namespace troupe {
namespace {

constexpr int changed_count_order = 2;
constexpr int coordinate_order = 14;
constexpr int speed_percent_order = 16;
constexpr int hash_bits = 32;

// Each `code_` function writes or reads, as bits.h describes.

void code_head(auto& stream, const Content& content, const FrameHead& before, auto& frame) {
  auto& [tick, zone, self, epoch, last_input_tick, speed_percent] = frame.head;
  const bool is_snapshot = stream.flag(frame.kind != FrameKind::delta);
  const FrameHead start = is_snapshot ? FrameHead{} : before;
  assign(frame.head, start);
  if (is_snapshot) {
    const bool seamless = stream.flag(frame.kind == FrameKind::seamless_snapshot);
    assign(frame.kind, seamless ? FrameKind::seamless_snapshot : FrameKind::snapshot);
    assign(tick, stream.id(tick));
    assign(zone.index, stream.index(zone.index, content.zones.size()));
    assign(self.value, stream.id(self.value));
  } else {
    if (before.tick == no_tick) stream.fail("a snapshot must come first");
    const Tick next = before.tick + 1;
    assign(tick, next + stream.count(tick - next, 0, max_frame_gap_ticks - 1));
  }
  assign(tick, checked_tick(stream, tick));
  if (!stream.flag(epoch != start.epoch || last_input_tick != start.last_input_tick)) return;
  if (stream.flag(epoch != start.epoch)) assign(epoch, stream.bits(epoch, 8));
  assign(last_input_tick, code_tick(stream, last_input_tick, tick));
}

void code_tail(auto& stream, const FrameHead& before, auto& frame) {
  auto& hash = frame.hash;
  if (stream.flag(hash.has_value())) assign(hash, stream.bits(hash.value_or(0), hash_bits));
  auto& speed_percent = frame.head.speed_percent;
  const Milli known = frame.kind == FrameKind::delta ? before.speed_percent : usual_speed_percent;
  stream.extensions(speed_percent != known ? 1 : 0, [&](uint64_t number) {
    if (number == 0)
      assign(speed_percent, stream.count(speed_percent, speed_percent_order, max_amount));
  });
}

void code_entity(auto& stream, auto& entity) {
  assign(entity.value, stream.id(entity.value));
  if (!entity) stream.fail("an entity is 0");
}

template <class Stream>
void code_thing(Stream& stream, const Content& content, auto& thing) {
  auto& [entity, position, item, key, count] = thing;
  code_entity(stream, entity);
  for (auto* axis : {&position.x, &position.y, &position.z}) {
    assign(*axis, checked_coordinate(stream, stream.signed_number(*axis, coordinate_order)));
  }
  assign(item.value, stream.id(item.value));
  // A prop's key, or that of an item which the content has lost, is spelt out.
  const Ref<ItemDef> known = Stream::reading ? Ref<ItemDef>{} : content.items.find(key);
  if (stream.flag(static_cast<bool>(known))) {
    const size_t index = stream.index(known.index, content.items.size());
    if (stream.ok()) assign(key, content.items.rows[index].key);
  } else {
    assign(key, stream.text(key));
  }
  assign(count, stream.count(static_cast<uint32_t>(count), 1, std::numeric_limits<int32_t>::max()));
  // This version knows no extension of a thing: it writes none, and skips all.
  stream.extensions(0, [](uint64_t /*number*/) {});
}

// A list edit is not symmetric: the writer copies records that are already encoded, and the reader
// decodes them. Each slot is written as how many were passed over, so a dense run takes a bit a
// slot.
void write_slot(uint32_t slot, uint32_t& next, BitWriter& out) {
  out.number(slot - next, 0);
  next = slot + 1;
}

uint32_t read_slot(BitReader& in, size_t list_size, size_t& next) {
  const size_t slot = next + in.count(0, list_size);
  if (slot >= list_size) in.fail("a slot is not in use");
  next = slot + 1;
  return static_cast<uint32_t>(slot);
}

void write_edit(const ListEdit<BitRange, BitRange>& edit, const BitWriter& records,
                BitWriter& out) {
  if (!out.flag(!edit.empty())) return;
  out.number(edit.changed.size(), changed_count_order);
  uint32_t next = 0;
  for (const Slotted<BitRange>& change : edit.changed) {
    write_slot(change.slot, next, out);
    out.copy(records, change.record);
  }
  out.number(edit.left.size(), 0);
  next = 0;
  for (const uint32_t slot : edit.left) write_slot(slot, next, out);
  out.number(edit.entered.size(), 0);
  for (const BitRange entry : edit.entered) out.copy(records, entry);
}

template <class Edit, class ReadChange, class ReadEntry>
void read_edit(BitReader& in, size_t list_size, const ReadChange& read_change,
               const ReadEntry& read_entry, Edit& edit) {
  if (!in.flag()) return;
  size_t count = in.count(changed_count_order, list_size);
  edit.changed.reserve(count);
  for (size_t next = 0; count > 0; --count) {
    const uint32_t slot = read_slot(in, list_size, next);
    if (!in.ok()) return;
    edit.changed.push_back({slot, read_change(slot)});
  }
  count = in.count(0, list_size);
  for (size_t next = 0; count > 0 && in.ok(); --count) {
    edit.left.push_back(read_slot(in, list_size, next));
  }
  count = in.count(0, max_in_view - (list_size - edit.left.size()));
  for (; count > 0 && in.ok(); --count) edit.entered.push_back(read_entry());
}

void read_characters(const Content& content, const FrameBase& base, BitReader& in, Frame& frame) {
  size_t events_left = max_frame_events;
  const auto read_record = [&](const PublicState& known, Tick silent_ticks) {
    CharacterUpdate record =
        read_character(content, frame.head.tick, known, silent_ticks, events_left, in);
    events_left -= record.events.size();
    return record;
  };
  const auto read_change = [&](uint32_t slot) {
    return read_record(*base.characters[slot], frame.head.tick - base.head.tick - 1);
  };
  const auto read_entry = [&] {
    CharacterEntry entry;
    code_entity(in, entry.state.entity);
    CharacterUpdate record = read_record(entry.state, 0);
    if (!record.state.figure.body) in.fail("a character has no body");
    apply_record(record, entry.state);
    entry.events = std::move(record.events);
    return entry;
  };
  const size_t list_size = frame.kind == FrameKind::delta ? base.characters.size() : 0;
  read_edit(in, list_size, read_change, read_entry, frame.characters);
}

}  // namespace

void write_character_entry(const Content& content, Tick tick, const PublicState& state,
                           std::span<const ActionEvent> events, BitWriter& out) {
  code_entity(out, state.entity);
  write_character(content, tick, {}, state, events, out);
}

void write_thing(const Content& content, const Thing& thing, BitWriter& out) {
  code_thing(out, content, thing);
}

void encode_frame(const Content& content, const FrameHead& before, const FrameDraft& draft,
                  const BitWriter& records, BitWriter& out) {
  code_head(out, content, before, draft);
  write_edit(draft.characters, records, out);
  write_edit(draft.things, records, out);
  code_tail(out, before, draft);
}

Result<Frame> decode_frame(const Content& content, const FrameBase& base,
                           std::span<const uint8_t> payload) {
  BitReader in(payload);
  Frame frame;
  code_head(in, content, base.head, frame);
  read_characters(content, base, in, frame);
  const auto read_thing = [&](uint32_t /*slot*/ = 0) {
    Thing thing;
    code_thing(in, content, thing);
    return thing;
  };
  const size_t thing_count = frame.kind == FrameKind::delta ? base.thing_count : 0;
  read_edit(in, thing_count, read_thing, read_thing, frame.things);
  code_tail(in, base.head, frame);
  if (in.left() >= 8 || in.bits(static_cast<int>(in.left())) != 0) in.fail("it goes on too long");
  if (in.ok()) return frame;
  return refuse(Error::bad_request, "A frame of {} bytes cannot be read: {}.", payload.size(),
                in.problem());
}

}  // namespace troupe
