#include "tests/faults/market.h"

#include <algorithm>

namespace troupe::test {
namespace {

constexpr std::array names = {"Ann", "Bob", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal"};

// Never worn, and holding nothing.
bool is_ware(const Holding& holding) {
  return holding.key == "log" || holding.key == "iron_ore" || holding.key == "bracelet" ||
         holding.key == "torch";
}

}  // namespace

Market::Market(Flock& flock, const ServerProgram& server, uint64_t seed)
    : flock_(flock), server_(server), admin_(server), random_(seed) {
  for (const char* name : names) {
    ConnectionOptions options = guest(server.address(), name);
    options.client.first_retry_ms = 20;
    players_.push_back(&flock.join(options));
    expected_.merge(holdings_of(*players_.back()));
  }
}

void Market::trade_for(int64_t duration_ms) {
  const int64_t end_ms = Connection::now_ms() + duration_ms;
  do {
    start_deals();
    start_transaction();
    flock_.serve(static_cast<int32_t>(std::clamp<int64_t>(end_ms - Connection::now_ms(), 0, 5)));
    follow();
  } while (Connection::now_ms() < end_ms);
  start_transaction();
}

void Market::reconnect() {
  admin_ = AdminPort(server_);
  if (transaction_) transaction_->pending.wait();
  follow_transaction();
  std::vector<Transaction> repeats = std::exchange(answered_, {});
  for (Transaction& repeat : repeats) post(repeat);
  for (Transaction& repeat : repeats) {
    flock_.until("a repeated transaction", [&] {
      return repeat.pending.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    EXPECT_EQ(repeat.pending.get().body, repeat.answer.body) << repeat.op;
    ++counts_["transactions repeated"];
  }
}

void Market::settle() {
  flock_.until("every answer", [&] {
    follow();
    return deals_.empty() && !transaction_;
  });
}

Holdings Market::seen() {
  // A durable command is answered after every change of the sheet that came before it.
  std::vector<uint64_t> seqs;
  seqs.reserve(players_.size());
  for (Client* player : players_) seqs.push_back(Flock::send(*player, cmd::Cancel{}));
  for (size_t index = 0; index < seqs.size(); ++index) {
    flock_.await_reply(*players_[index], seqs[index]);
  }
  Holdings seen;
  const auto add = [&](uint64_t id, const Holding& holding) {
    EXPECT_TRUE(seen.emplace(id, holding).second) << "item " << id << " is in two places";
  };
  for (const Client* player : players_) {
    for (const auto& [id, holding] : holdings_of(*player)) add(id, holding);
  }
  for (const Thing* thing : players_.front()->replica().things()) {
    if (thing->item) add(thing->item.value, {"", thing->key, thing->count});
  }
  return seen;
}

std::map<std::string, uint64_t> Market::counts() const {
  std::map<std::string, uint64_t> counts = counts_;
  for (const Client* player : players_) counts["commands resent"] += player->counters().resent;
  return counts;
}

std::optional<uint64_t> Market::pick(const std::function<bool(uint64_t, const Holding&)>& fits) {
  std::vector<uint64_t> ids;
  for (const auto& [id, holding] : expected_) {
    if (is_ware(holding) && !busy_items_.contains(id) && fits(id, holding)) ids.push_back(id);
  }
  if (ids.empty()) return std::nullopt;
  return ids[random_.below(ids.size())];
}

std::optional<uint64_t> Market::pick_held_by(const std::string& holder, int32_t least_count) {
  return pick([&](uint64_t, const Holding& holding) {
    return holding.holder == holder && holding.count >= least_count;
  });
}

bool Market::is_free(const Client& player) const {
  for (const Deal& deal : deals_) {
    for (const Step& step : deal.steps) {
      if (step.player == &player) return false;
    }
  }
  return player.status() == ClientStatus::playing;
}

std::optional<Market::Deal> Market::plan_trade(Client& player) {
  Client& partner = *players_[random_.below(players_.size())];
  if (&partner == &player || !is_free(partner)) return std::nullopt;
  const std::optional<uint64_t> mine = pick_held_by(player.sheet().name);
  const std::optional<uint64_t> theirs = pick_held_by(partner.sheet().name);
  if (!mine || !theirs) return std::nullopt;
  return Deal{"trades",
              {*mine, *theirs},
              {{&player, {cmd::Trade{partner.replica().self()}, cmd::Offer{{*mine}}}},
               {&partner, {cmd::Offer{{*theirs}}, cmd::Accept{}}},
               {&player, {cmd::Accept{}}}},
              [=, this](ItemId) { std::swap(expected_[*mine].holder, expected_[*theirs].holder); }};
}

std::optional<Market::Deal> Market::plan_alone(Client& player) {
  const std::string name = player.sheet().name;
  enum Kind : uint8_t { split, merge, drop, take, kind_count };
  const uint32_t kind = random_.below(kind_count);
  const std::optional<uint64_t> picked =
      pick_held_by(kind == take ? "" : name, kind == split ? 2 : 1);
  if (!picked) return std::nullopt;
  const uint64_t id = *picked;
  const Holding held = expected_[id];
  const auto deal = [&](const char* label, const Command& command, const auto& on_success) {
    return Deal{label, {id}, {{&player, {command}}}, on_success};
  };
  if (kind == take) {
    return deal("takes", cmd::Take{{id}}, [=, this](ItemId) { expected_[id].holder = name; });
  }
  if (kind == drop) {
    return deal("drops", cmd::Drop{{id}}, [=, this](ItemId) { expected_[id].holder = ""; });
  }
  if (kind == split) {
    const int32_t count = random_.between(1, held.count - 1);
    return deal("splits", cmd::Put{{id}, {}, count}, [=, this](ItemId part) {
      expected_[id].count -= count;
      EXPECT_TRUE(expected_.emplace(part.value, Holding{name, held.key, count}).second);
    });
  }
  const std::optional<uint64_t> onto = pick([&](uint64_t other, const Holding& holding) {
    return other != id && holding.holder == name && holding.key == held.key &&
           player.replica().content()->items.get(held.key)->max_stack > 1;
  });
  if (!onto) return std::nullopt;
  Deal merging = deal("merges", cmd::Put{{id}, {*onto}}, [=, this](ItemId) {
    expected_[*onto].count += held.count;
    expected_.erase(id);
  });
  merging.items.push_back(*onto);
  return merging;
}

void Market::start_deals() {
  for (Client* player : players_) {
    if (!is_free(*player)) continue;
    std::optional<Deal> deal = random_.one_in(2) ? plan_trade(*player) : plan_alone(*player);
    if (!deal) continue;
    busy_items_.insert(deal->items.begin(), deal->items.end());
    send_step(deals_.emplace_back(std::move(*deal)));
  }
}

void Market::send_step(Deal& deal) {
  const Step& step = deal.steps[deal.step];
  for (const Command& command : step.commands) {
    deal.awaited.push_back(Flock::send(*step.player, command));
  }
}

bool Market::has_ended(Deal& deal) {
  Client& player = *deal.steps[deal.step].player;
  ItemId answered;
  std::erase_if(deal.awaited, [&](uint64_t seq) {
    const std::optional<Reply> reply = player.take_reply(seq);
    if (!reply) return false;
    deal.refused = deal.refused || reply->refusal;
    answered = reply->item;
    return true;
  });
  if (!deal.awaited.empty()) return false;
  if (deal.refused && deal.steps.size() > 1) {
    // So that the next trade of these two starts with nothing on offer.
    deal = {"refusals", deal.items, {{&player, {cmd::Cancel{}}}}, [](ItemId) {}};
    send_step(deal);
    return false;
  }
  if (!deal.refused && ++deal.step < deal.steps.size()) {
    send_step(deal);
    return false;
  }
  if (!deal.refused) deal.on_success(answered);
  ++counts_[deal.refused ? "refusals" : deal.kind];
  for (const uint64_t id : deal.items) busy_items_.erase(id);
  return true;
}

void Market::start_transaction() {
  if (transaction_) return;
  const std::string to = names.at(random_.below(names.size()));
  const std::optional<uint64_t> id = pick([&](uint64_t, const Holding& holding) {
    return !holding.holder.empty() && holding.holder != to;
  });
  Transaction& transaction = transaction_.emplace(Transaction{});
  transaction.key = fmt::format("market-{}", ++transactions_begun_);
  if (!id || transactions_begun_ % 4 == 0) {
    // A bracelet does not stack, so each grant makes an item.
    transaction.op = {{"op", "grant"}, {"character", to}, {"item", "bracelet"}};
  } else {
    transaction.op = {{"op", "transfer"}, {"id", std::to_string(*id)}, {"to", to}};
    transaction.item = *id;
    busy_items_.insert(*id);
  }
  post(transaction);
}

void Market::post(Transaction& transaction) {
  transaction.pending =
      std::async(std::launch::async, &AdminPort::transact, admin_, transaction.key, transaction.op);
}

void Market::follow_transaction() {
  if (!transaction_) return;
  Transaction& transaction = *transaction_;
  if (transaction.pending.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return;
  transaction.answer = transaction.pending.get();
  if (transaction.answer.status == 0) {
    ++counts_["transactions resent"];
    post(transaction);
    return;
  }
  busy_items_.erase(transaction.item);
  if (transaction.answer.status != 200) {
    EXPECT_EQ(transaction.answer.status, 422) << transaction.answer.body;
    ++counts_["refusals"];
  } else if (transaction.item != 0) {
    expected_[transaction.item].holder = transaction.op["to"];
    ++counts_["transfers"];
  } else {
    const std::string id = transaction.answer.json().at("results").at(0).at("id");
    const Holding granted{transaction.op["character"], "bracelet", 1};
    EXPECT_TRUE(expected_.emplace(std::stoull(id), granted).second);
    ++counts_["grants"];
  }
  if (transaction.answer.status == 200) answered_.push_back(std::move(transaction));
  transaction_.reset();
}

void Market::follow() {
  deals_.remove_if([&](Deal& deal) { return has_ended(deal); });
  follow_transaction();
}

}  // namespace troupe::test
