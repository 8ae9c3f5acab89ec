#pragma once

#include <span>
#include <type_traits>

#include "proto/messages_generated.h"
#include "shared/wire/flat_reader.h"

// Private to this module: what the decoders of the two directions share.
namespace troupe::flat {

// A double holds every tick exactly, and sums of ticks stay far inside 64 bits.
inline constexpr Tick max_tick = Tick{1} << 53;
inline constexpr size_t max_name_bytes = 256;

inline void read(Reader& in, const proto::KeyedAmount& from, Milli& to) {
  in.number("value", from.value(), to, -max_amount, max_amount);
}

// Reads a union's table as one alternative of a variant. The verifier lets the table be absent.
template <class From, class T, class Variant>
void member(Reader& in, const char* name, const void* table, Variant& to) {
  if constexpr (std::is_empty_v<T>) {
    in.require(table != nullptr, name, "is missing");
    to = T{};
  } else {
    T value;
    child(in, name, static_cast<const From*>(table), value);
    to = std::move(value);
  }
}

template <class Root, class Message>
Result<Message> decode_message(std::span<const uint8_t> payload) {
  // The verifier checks alignment from the start of the buffer, and a packet may start anywhere.
  thread_local Bytes aligned;
  aligned.assign(payload.begin(), payload.end());
  const Root* root = verified_root<Root>(aligned);
  if (root == nullptr) {
    return refuse(Error::bad_request, "These {} bytes are not a message.", payload.size());
  }
  Reader in(payload.size());
  Message message;
  read_member(in, root->kind_type(), root->kind(), message);
  if (!in.ok()) return refuse(Error::bad_request, "In the message, {}.", in.problem());
  return message;
}

}  // namespace troupe::flat
