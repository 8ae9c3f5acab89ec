#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shared/sheet/sheet.h"

// What the server tells one character's owner.
namespace troupe {

// The server remembers this many replies for each character, so a client keeps no more in flight.
inline constexpr uint64_t remembered_replies = 256;

struct Reply {
  uint64_t seq = 0;
  Tick tick = 0;  // the frame for this tick and any change of the sheet arrive first
  std::optional<Refusal> refusal;
  ItemId item;         // that was worn, moved or split off
  std::string result;  // JSON, or empty

  TROUPE_FIELDS(self.seq, field(self.tick, as::tick), self.refusal, self.item,
                field(self.result, as::text));
  bool operator==(const Reply&) const = default;
};

// Something that happened without being asked for.
struct Notice {
  // "dormant", "awake", "effect_ended", "verb_done", "verb_failed", "trade_done",
  // "trade_cancelled", "input_refused", "corrected" or "message". Later versions may add more.
  std::string kind;
  std::string message;
  std::optional<Error> error;
  ItemId item;
  std::string topic;
  std::string data;  // JSON, or empty

  TROUPE_FIELDS(self.kind, field(self.message, as::text), self.error, self.item, self.topic,
                field(self.data, as::text));
  bool operator==(const Notice&) const = default;
};

// An empty partner means that no trade is open.
struct TradeView {
  std::string partner;
  uint32_t revision = 0;   // rises whenever either offer changes
  std::vector<Item> mine;  // the offered bundles, one after another
  std::vector<Item> theirs;
  bool i_accepted = false;
  bool they_accepted = false;
  Balances my_money;
  Balances their_money;

  TROUPE_FIELDS(field(self.partner, as::character_name), self.revision,
                field(self.mine, as::unbounded), field(self.theirs, as::unbounded), self.i_accepted,
                self.they_accepted, self.my_money, self.their_money);
  bool operator==(const TradeView&) const = default;
};

struct ZoneView {
  std::string zone;
  std::string instance;
  Properties properties;  // the public ones that are set

  TROUPE_FIELDS(self.zone, self.instance, field(self.properties, as::at_most(max_properties)));
  bool operator==(const ZoneView&) const = default;
};

}  // namespace troupe
