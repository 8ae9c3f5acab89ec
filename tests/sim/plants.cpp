#include "tests/sim/plants.h"

#include <algorithm>

#include "shared/wire/content_codec.h"
#include "tests/sim/disk.h"

namespace troupe::sim {
namespace {

// Reports success at once, and writes with the next commit or before the next load.
class EarlyAck final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<> commit(std::span<const Batch> batches) override {
    return flush().map([&] { unwritten_.assign(batches.begin(), batches.end()); });
  }
  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override {
    return flush().and_then([&] { return ForwardingWriter::claim_character(folded_name); });
  }

 private:
  Written<> flush() {
    if (unwritten_.empty()) return {};
    return ForwardingWriter::commit(unwritten_).map([&] { unwritten_.clear(); });
  }

  std::vector<Batch> unwritten_;
};

// Leaves a timer on disk after it has fired.
class UndyingTimer final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<> commit(std::span<const Batch> batches) override {
    std::vector<Batch> changed(batches.begin(), batches.end());
    for (Batch& batch : changed) {
      for (Deed& deed : batch.deeds)
        std::erase_if(deed.alarms, [](const AlarmChange& change) { return !change.is_set; });
    }
    return ForwardingWriter::commit(changed);
  }
};

// Saves what one trader gives now, and what the other gives with the next batch.
class SplitTrade final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<> commit(std::span<const Batch> batches) override {
    std::vector<Batch> changed(batches.begin(), batches.end());
    std::vector<Deed>& first = changed.front().deeds;
    first.insert(first.begin(), put_off_.begin(), put_off_.end());
    // Only a commit's last deed is split, so that nothing after it trips over the missing half.
    std::vector<Deed>& last = changed.back().deeds;
    std::vector<Deed> halves;
    if (!last.empty() && last.back().cause.reason == "trade" && has_two_sides(last.back()))
      halves.push_back(take_other_side(last.back()));
    return ForwardingWriter::commit(changed).map([&] { put_off_ = std::move(halves); });
  }

 private:
  static CharacterId giver(const ItemChange& change) {
    return change.before ? character_of(change.before->holder) : CharacterId{};
  }

  static bool has_two_sides(const Deed& trade) {
    return std::any_of(trade.items.begin(), trade.items.end(), [&](const ItemChange& change) {
      return giver(change) != giver(trade.items.front());
    });
  }

  static Deed take_other_side(Deed& trade) {
    Deed other = trade;
    other.sheets.clear();
    const CharacterId first = giver(trade.items.front());
    std::erase_if(trade.items, [&](const ItemChange& change) { return giver(change) != first; });
    std::erase_if(other.items, [&](const ItemChange& change) { return giver(change) == first; });
    return other;
  }

  std::vector<Deed> put_off_;
};

// Pays the one who is owed, and leaves the payer's balance as it was. The ledger calls the money
// minted and agrees with the sheets, so only what was asked for shows that it is wrong.
class FreePayment final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<> commit(std::span<const Batch> batches) override {
    std::vector<Batch> changed(batches.begin(), batches.end());
    for (Batch& batch : changed) {
      for (Deed& deed : batch.deeds) waive_charges(deed, batch);
    }
    return ForwardingWriter::commit(changed);
  }

 private:
  static void waive_charges(Deed& deed, Batch& batch) {
    const auto is_charge = [](const SheetChange& row) {
      return row.field == "currency" && !row.minted && row.to < row.from;
    };
    for (const SheetChange& row : deed.sheets) {
      const auto refund = [&](CharacterId character, Balances& currencies) {
        if (is_charge(row) && character == row.character)
          currencies[row.key] += row.from.value_or(0) - row.to.value_or(0);
      };
      for (CharacterRecord& record : batch.characters) refund(record.id, record.sheet.currencies);
      for (Purse& purse : batch.purses) refund(purse.character, purse.currencies);
    }
    if (std::erase_if(deed.sheets, is_charge) == 0) return;
    for (SheetChange& row : deed.sheets) row.minted = row.field == "currency";
  }
};

// Loads no cooldowns, so that leaving or a restart ends them.
class LostCooldown final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<Claimed<CharacterRecord>> claim_character(std::string_view folded_name) override {
    Written<Claimed<CharacterRecord>> claimed = ForwardingWriter::claim_character(folded_name);
    if (claimed && claimed->stored) claimed->stored->sheet.cooldowns.clear();
    return claimed;
  }
};

// Does not store which rows a rollback has brought back.
class ForgetfulRollback final : public ForwardingWriter {
 public:
  using ForwardingWriter::ForwardingWriter;

  Written<> commit(std::span<const Batch> batches) override {
    std::vector<Batch> changed(batches.begin(), batches.end());
    for (Batch& batch : changed) batch.restorations.clear();
    return ForwardingWriter::commit(changed);
  }
};

// Commits without checking the fence. It gets past the real one by opening anew.
class Unfenced final : public ForwardingWriter {
 public:
  Unfenced(Store& store, std::string name, std::unique_ptr<Writer> writer)
      : ForwardingWriter(*writer), store_(store), name_(std::move(name)), own_(std::move(writer)) {}

  Written<> commit(std::span<const Batch> batches) override {
    Written<> stored = own_->commit(batches);
    if (stored || stored.error().kind != WriteFailure::Kind::fenced || has_successor())
      return stored;
    std::vector<Batch> renumbered(batches.begin(), batches.end());
    for (Batch& batch : renumbered) batch.number -= batches.front().number - 1;
    return store_.open_writer(name_).value()->commit(renumbered);
  }

 private:
  // The fence between two lives of one name is another matter, which a lone server has too.
  bool has_successor() {
    const std::vector<Node> nodes = store_.queries().cluster_view(0).value().nodes;
    return std::ranges::find(nodes, name_, &Node::name) != nodes.end();
  }

  Store& store_;
  std::string name_;
  std::unique_ptr<Writer> own_;
};

class UnfencedStore final : public Store {
 public:
  explicit UnfencedStore(std::unique_ptr<Store> inner) : inner_(std::move(inner)) {}

  Result<std::unique_ptr<Writer>> open_writer(const std::string& name) override {
    return std::make_unique<Unfenced>(*inner_, name, inner_->open_writer(name).value());
  }
  Queries& queries() override { return inner_->queries(); }
  Result<AuditReport> audit() override { return inner_->audit(); }

 private:
  std::unique_ptr<Store> inner_;
};

}  // namespace

std::unique_ptr<Store> planted_store(Plant plant, std::unique_ptr<Store> store) {
  if (plant != Plant::missing_fence) return store;
  return std::make_unique<UnfencedStore>(std::move(store));
}

std::unique_ptr<Writer> planted_writer(Plant plant, Writer& disk) {
  if (plant == Plant::early_ack) return std::make_unique<EarlyAck>(disk);
  if (plant == Plant::split_trade) return std::make_unique<SplitTrade>(disk);
  if (plant == Plant::free_payment) return std::make_unique<FreePayment>(disk);
  if (plant == Plant::lost_cooldown) return std::make_unique<LostCooldown>(disk);
  if (plant == Plant::undying_timer) return std::make_unique<UndyingTimer>(disk);
  if (plant == Plant::forgetful_rollback) return std::make_unique<ForgetfulRollback>(disk);
  return std::make_unique<ForwardingWriter>(disk);
}

Pack planted_pack(Plant plant, const Pack& pack) {
  if (plant != Plant::loose_binding && plant != Plant::extra_stack && plant != Plant::open_secret)
    return pack;
  Content content = *pack.content;
  if (plant == Plant::loose_binding) {
    for (ItemDef& item : content.items.rows) {
      if (item.binding == Binding::equip) item.binding = Binding::never;
    }
  } else if (plant == Plant::extra_stack) {
    for (EffectDef& effect : content.effects.rows) ++effect.max_stacks;
  } else {
    for (PropertyDef& property : content.properties.rows) property.audience = Audience::everyone;
  }
  return decode_server_content(encode_content(content)).value();
}

void keep_only_last_events(World& world) {
  for (const auto& [entity, character] : world.present) {
    std::vector<ActionEvent>& events = character->presence->events;
    if (events.size() > 1) events.erase(events.begin(), events.end() - 1);
  }
}

void hurry_redirects(Sessions& sessions) {
  for (Session* session : sessions.in_order()) {
    if (!session->closing || session->closing->redirect.empty()) continue;
    session->redirect_after = 0;
    session->outbox.drop_held();
  }
}

}  // namespace troupe::sim
