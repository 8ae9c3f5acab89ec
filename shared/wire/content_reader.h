#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

#include "proto/content_generated.h"
#include "shared/content/content.h"
#include "shared/wire/flat_reader.h"

// Private to this module: what the two halves of the content decoder share.
namespace troupe::flat {

// More than a year, and three of them still add up inside 32 bits.
inline constexpr int32_t max_duration_ticks = 700'000'000;

class ContentReader : public Reader {
 public:
  ContentReader(const proto::Content& root, size_t buffer_bytes)
      : Reader(buffer_bytes), root_(root) {}

  const proto::Content& root() const { return root_; }
  // Whose regions, sockets and so on the references that follow point into.
  void enter_body(const proto::BodyDef& body) { body_ = &body; }

  template <class Def>
  void ref(const char* name, uint16_t index, Ref<Def>& to) {
    if (require(index != no_index, name, "is missing") &&
        require(index < rows<Def>(), name, "points past the last row")) {
      to.index = index;
    }
  }
  template <class Def>
  void ref_or_none(const char* name, uint16_t index, Ref<Def>& to) {
    if (index != no_index) ref(name, index, to);
  }
  template <class Def>
  void refs(const char* name, const flatbuffers::Vector<uint16_t>* from, std::vector<Ref<Def>>& to,
            size_t max_rows = max_table_rows) {
    if (from == nullptr || !admit(name, from->size(), max_rows, sizeof(Ref<Def>))) return;
    for (const uint16_t index : *from) ref(name, index, to.emplace_back());
  }

  void ticks(const char* name, int32_t value, int32_t& to) {
    number(name, value, to, 0, max_duration_ticks);
  }
  void length(const char* name, int32_t value, int32_t& to) {
    number(name, value, to, 0, max_coordinate_mm);
  }
  void speed(const char* name, int32_t value, int32_t& to) {
    number(name, value, to, 0, max_speed_mm_s);
  }
  void amount(const char* name, Milli value, Milli& to) { number(name, value, to, 0, max_amount); }
  void signed_amount(const char* name, Milli value, Milli& to) {
    number(name, value, to, -max_amount, max_amount);
  }

  template <class T>
  void distinct(const char* name, std::vector<T> values) {
    std::sort(values.begin(), values.end());
    require(std::adjacent_find(values.begin(), values.end()) == values.end(), name,
            "repeats an entry");
  }

  template <class From, class Def>
  void table(const char* name, const Rows<From>* from, Table<Def>& to,
             size_t max_rows = max_table_rows) {
    list(*this, name, from, to.rows, max_rows);
    sorted(name, to.rows, [](const Def& a, const Def& b) { return a.key < b.key; });
  }

 private:
  // Counted in the buffer, since a reference may point to a table that is read later.
  template <class Def>
  size_t rows() const {
    using std::is_same_v;
    if constexpr (is_same_v<Def, AttributeDef>) return size_of(root_.attributes());
    if constexpr (is_same_v<Def, VitalDef>) return size_of(root_.vitals());
    if constexpr (is_same_v<Def, EffectDef>) return size_of(root_.effects());
    if constexpr (is_same_v<Def, SlotDef>) return size_of(root_.slots());
    if constexpr (is_same_v<Def, StateDef>) return size_of(root_.states());
    if constexpr (is_same_v<Def, AnimationSet>) return size_of(root_.animation_sets());
    if constexpr (is_same_v<Def, BodyDef>) return size_of(root_.bodies());
    if constexpr (is_same_v<Def, ItemDef>) return size_of(root_.items());
    if constexpr (is_same_v<Def, VerbDef>) return size_of(root_.verbs());
    if constexpr (is_same_v<Def, ZoneDef>) return size_of(root_.zones());
    if constexpr (is_same_v<Def, TemplateDef>) return size_of(root_.templates());
    if constexpr (is_same_v<Def, Region>) return size_of(body_->regions());
    if constexpr (is_same_v<Def, Socket>) return size_of(body_->sockets());
    if constexpr (is_same_v<Def, Choice>) return size_of(body_->choices());
    if constexpr (is_same_v<Def, BodyState>) return size_of(body_->states());
    if constexpr (is_same_v<Def, BodyPart>) return size_of(body_->parts());
  }

  const proto::Content& root_;
  const proto::BodyDef* body_ = nullptr;
};

void read(ContentReader& in, const proto::StateDef& from, StateDef& to);
void read(ContentReader& in, const proto::AnimationSet& from, AnimationSet& to);
void read(ContentReader& in, const proto::SlotDef& from, SlotDef& to);
void read(ContentReader& in, const proto::BodyDef& from, BodyDef& to);
void read(ContentReader& in, const proto::ItemLook& from, ItemLook& to);

}  // namespace troupe::flat
