#pragma once

#include <algorithm>

#include "shared/frames/bits.h"
#include "shared/presence/fields.h"

// How each kind of field is written and read, by the same code. bits.h says how that works.
namespace troupe {

// Ticks stay exact in a JavaScript number, and in milliseconds they fit 64 bits.
inline constexpr Tick max_tick = (Tick{1} << 53) - 1;

// An action of a kind that protocol version 1 lacks is read, and hashed, as no action.
inline constexpr ActionKind last_known_action_kind = ActionKind::pick_up;

Tick checked_tick(auto& stream, Tick tick) {
  return stream.within(tick, 0, max_tick, "a tick is out of range");
}

int64_t checked_coordinate(auto& stream, int64_t mm) {
  return stream.within(mm, -max_coordinate_mm, max_coordinate_mm, "a position is out of range");
}

// A tick or no_tick, in few bits when it is near `now`.
Tick code_tick(auto& stream, Tick tick, Tick now, int order = 0) {
  if (!stream.flag(tick != no_tick)) return no_tick;
  return checked_tick(stream, now + stream.signed_number(tick - now, order));
}

// Each `code` takes a field's value in the tick before, and its value now.
template <class Stream>
struct FieldCoder {
  static constexpr int head_order = 5;
  static constexpr int kind_order = 2;
  static constexpr int key_order = 2;
  static constexpr int duration_order = 5;
  static constexpr int scale_order = 10;
  static constexpr int piece_count_order = 1;
  static constexpr int value_order = 4;

  Stream& stream;
  const Content& content;
  Tick now;
  const BodyDef* body = nullptr;  // once it has been coded

  void code(kinds::Text, const auto&, auto& text) { assign(text, stream.text(text)); }
  void code(kinds::Flag, bool, auto& flag) { assign(flag, stream.flag(flag)); }
  void code(kinds::Instant, Tick, auto& tick) { assign(tick, code_tick(stream, tick, now)); }
  void code(kinds::OneOf kind, auto, auto& value) { code_index(value, kind.names.size()); }
  void code(kinds::Fixture, EntityId, auto& entity) {
    assign(entity.value, stream.id(entity.value));
  }

  // A change of 0 is never needed, so it announces an angle that is off the grain.
  void code(kinds::Tilt, SignedAngle old, auto& angle) {
    constexpr int32_t grain = 16;
    const int32_t change = angle - old;
    const int64_t steps =
        stream.signed_number(change % grain == 0 ? change / grain : 0, head_order);
    assign(angle, steps == 0 ? stream.bits(static_cast<uint16_t>(angle), 16)
                             : old + steps % full_turn * grain);
  }

  void code(kinds::Action, const Action&, auto& action) {
    if (!stream.flag(action != Action{})) return;
    auto& [kind, key, phase, start, end] = action;
    const uint64_t number = stream.number(static_cast<uint8_t>(kind), kind_order);
    code_key(key);
    code_index(phase, phase_names.size());
    assign(start, code_tick(stream, start, now));
    assign(end, code_tick(stream, end, now, duration_order));
    if (number > static_cast<uint8_t>(last_known_action_kind)) return assign(action, Action{});
    assign(kind, number);
    if ((kind == ActionKind::emote && key >= content.emotes.size()) ||
        (kind == ActionKind::verb && key >= content.verbs.size())) {
      stream.fail("an action is not in the content");
    }
  }

  void code(kinds::Ride, const Riding&, auto& riding) {
    assign(riding.mount.value, stream.id(riding.mount.value));
    if (!riding) return;
    code_index(riding.body.index, content.bodies.size());
    if (stream.ok()) code_index(riding.seat, content.bodies[riding.body].seats.size());
  }
  void code(kinds::Percent, const auto&, auto& percent) {
    if (!stream.flag(percent.has_value())) return;
    [[maybe_unused]] const auto value = stream.count(percent.value_or(0), scale_order, max_amount);
    if constexpr (Stream::reading) percent = static_cast<Milli>(value);
  }

  void code(kinds::Body, auto, auto& ref) {
    code_index(ref.index, content.bodies.size());
    if (stream.ok()) body = &content.bodies[ref];
  }
  void code(kinds::BodyState, auto, auto& ref) {
    if (stream.flag(static_cast<bool>(ref))) code_index(ref.index, body->states.size());
  }
  void code(kinds::Options, const auto&, auto& options) {
    agree_on_size(options, body->choices.size());
    for (size_t choice = 0; choice < options.size(); ++choice) {
      code_index(options[choice], body->choices.rows[choice].options.size());
    }
  }
  void code(kinds::Colors, const auto&, auto& colors) {
    agree_on_size(colors, body->parts.size());
    for (size_t index = 0; index < colors.size(); ++index) {
      const Color& usual = body->parts.rows[index].color;
      assign(colors[index], usual);
      if (stream.flag(colors[index] != usual)) code_color(colors[index]);
    }
  }
  void code(kinds::Scale, Milli, auto& scale) {
    if (stream.flag(scale != milli_one))
      assign(scale, stream.count(scale, scale_order, max_amount));
  }

  // Only the run of pieces between those that are the same at the front and at the back.
  void code(kinds::Worn, const std::vector<WornPiece>& old, auto& worn) {
    const auto [old_run, run] = std::mismatch(old.begin(), old.end(), worn.begin(), worn.end());
    const auto [old_end, end] = std::mismatch(old.rbegin(), std::reverse_iterator(old_run),
                                              worn.rbegin(), std::reverse_iterator(run));
    const size_t kept = stream.count(run - worn.begin(), piece_count_order, old.size());
    const size_t removed =
        stream.count(old_end.base() - old_run, piece_count_order, old.size() - kept);
    const size_t added =
        stream.count(end.base() - run, piece_count_order, max_drawn_pieces + removed - old.size());
    if constexpr (Stream::reading) {
      worn.assign(old.begin(), old.begin() + static_cast<ptrdiff_t>(kept));
      worn.resize(kept + added);
      worn.insert(worn.end(), old.begin() + static_cast<ptrdiff_t>(kept + removed), old.end());
    }
    for (size_t piece = kept; piece < kept + added; ++piece) code_piece(worn[piece]);
  }

  void code(kinds::Percents, const auto&, auto& percents) {
    agree_on_size(percents, content.public_vitals.size());
    for (auto& percent : percents) code_index(percent, 101);
  }

  template <class Def>
  void code(kinds::Rows<Def> kind, const auto&, auto& refs) {
    const size_t rows = (content.*kind.table).size();
    code_size(refs, rows);
    for (auto& ref : refs) code_index(ref.index, rows);
  }

  // Only the entries that are not among the old ones are spelt out.
  void code(kinds::Values kind, const std::vector<PublicProperty>& old, auto& values) {
    const bool of_pieces = kind.on == PropertyOwner::item;
    code_size(values, max_public_properties * (of_pieces ? max_drawn_pieces : 1));
    for (auto& entry : values) {
      const size_t known = std::find(old.begin(), old.end(), entry) - old.begin();
      if (stream.flag(known < old.size())) {
        const size_t index = stream.index(known, old.size());
        if (stream.ok()) assign(entry, old[index]);
        continue;
      }
      if (of_pieces) code_index(entry.piece, max_drawn_pieces);
      code_index(entry.property.index, content.properties.size());
      if (!stream.ok()) return;
      code_value(content.properties[entry.property].type, entry.value);
    }
  }

  void code_value(PropertyType type, auto& value) {
    assign(value.type, type);
    if (type == PropertyType::text) {
      assign(value.text, stream.text(value.text));
    } else if (type == PropertyType::flag) {
      assign(value.number, stream.flag(value.number != 0));
    } else {
      assign(value.number, stream.within(stream.signed_number(value.number, value_order),
                                         -max_exact, max_exact, "a property is out of range"));
    }
  }
  void code_size(auto& list, size_t most) {
    [[maybe_unused]] const size_t size = stream.count(list.size(), 0, most);
    if constexpr (Stream::reading) {
      // Each entry takes a bit or more, unless its table has one row. So a few bits cannot ask for
      // much memory.
      if (size > std::max<size_t>(stream.left(), 1)) stream.fail("it ends early");
      list.resize(stream.ok() ? size : 0);
    }
  }
  void code_piece(auto& piece) {
    auto& [slot, item, dyed, dye, condition] = piece;
    code_index(slot.index, content.slots.size());
    code_index(item.index, content.items.size());
    if (!stream.flag(dyed || condition != 0)) return;
    assign(dyed, stream.flag(dyed));
    if (dyed) code_color(dye);
    code_index(condition, content.rules.conditions.size());
  }
  void code_color(auto& color) {
    for (auto& channel : color) assign(channel, stream.bits(channel, 8));
  }
  void code_index(auto& value, size_t count) {
    assign(value, stream.index(static_cast<size_t>(value), count));
  }
  // One more than the key, so that none is 0.
  void code_key(auto& key) {
    assign(key, stream.count(static_cast<uint16_t>(key + 1), key_order, no_index) - 1);
  }
  // For a list whose length both ends know from the content.
  static void agree_on_size(auto& list, size_t size) {
    if constexpr (Stream::reading) list.resize(size);
    TROUPE_ASSERT(list.size() == size);
  }
};

}  // namespace troupe
