#include "tests/unit/store/sample.h"

#include <csignal>

namespace troupe::test {
namespace {

HeldItem ring() {
  return {ann_id, share({.id = ring_id,
                         .key = "ring_from_a_lost_pack",
                         .location = {.container = pouch_id},
                         .modifiers = {{"str", 10'000, 0}, {"dex", -2'500, -15}},
                         .dye = Dye{0, 100, 255},
                         .condition = "worn"})};
}

HeldItem bag() {
  return held_by(ann_id, bag_id, "bag", 1, {.slot = "back"});
}

HeldItem pouch() {
  return held_by(ann_id, pouch_id, "pouch", 1, {.container = bag_id});
}

HeldItem chest() {
  return held_by(bob_id, chest_id, "chest");
}

HeldItem coin() {
  return held_by(bob_id, coin_id, "coin", 50, {.container = chest_id});
}

HeldItem dropped(HeldItem held) {
  held.holder =
      OnGround{.zone = "village", .position = {0, 0, -1500}, .dropped_ms = sample_ms + 2000};
  return held;
}

ItemChange made(const HeldItem& held) {
  return {.after = held};
}

CharacterRecord without_items(CharacterRecord record) {
  record.sheet.items.clear();
  return record;
}

Deed creation(const CharacterRecord& record, std::vector<ItemChange> items) {
  Deed deed{sample_ms, {record.name.text, "create", ""}, false, std::move(items)};
  deed.sheets.push_back({record.id, "created", "demo"});
  for (const auto& [key, value] : record.sheet.base) {
    deed.sheets.push_back({record.id, "base", key, std::nullopt, value});
  }
  return deed;
}

Batch arrivals() {
  CharacterRecord ann = without_items(sample_ann());
  ann.sheet.base["str"] = 50'000;
  ann.outcomes.clear();
  return {.number = 1,
          .at_ms = sample_ms,
          .characters = {ann, without_items(sample_bob())},
          .deeds = {creation(ann, {made(ring()), made(pouch()), made(bag()),
                                   made(held_by(ann_id, logs_id, "log", 10))}),
                    creation(sample_bob(), {made(held_by(bob_id, bob_logs_id, "log", 3)),
                                            made(chest()), made(coin())})}};
}

Batch gift() {
  const HeldItem part{ann_id,
                      share({.id = split_id, .key = "log", .count = 2, .split_from = logs_id})};
  const Deed split{
      sample_ms + 1000,
      {"Ann", "split", "7:1"},
      true,
      {{held_by(ann_id, logs_id, "log", 10), held_by(ann_id, logs_id, "log", 8)}, made(part)}};
  const Deed give{
      sample_ms + 1000,
      {"Ann", "give", "7:2"},
      true,
      {{part, std::nullopt, bob_logs_id},
       {held_by(bob_id, bob_logs_id, "log", 3), held_by(bob_id, bob_logs_id, "log", 5)}}};
  return {.number = 2, .at_ms = sample_ms + 1000, .deeds = {split, give}};
}

std::vector<Ban> bans() {
  return {{"cheat", "it's'; DROP TABLE bans; --", sample_ms, std::nullopt},
          {"rude", "language", sample_ms, sample_ms + 3'600'000}};
}

Batch aftermath() {
  const int64_t at_ms = sample_ms + 2000;
  const Deed drop{
      at_ms, {"Bob", "drop", ""}, true, {{chest(), dropped(chest())}, {coin(), dropped(coin())}}};
  const Deed train{
      at_ms, {"api", "training", "order-1"}, true, {}, {{ann_id, "base", "str", 50'000, 80'000}}};
  return {3, at_ms, {without_items(sample_ann())}, {drop, train}, {sample_answer()}, bans()};
}

}  // namespace

CharacterRecord plain_character(uint64_t id, const std::string& folded_name) {
  return {.id = {id},
          .name = {folded_name, folded_name, "~" + folded_name},
          .account = "account of " + folded_name,
          .created_ms = sample_ms,
          .sheet = {.name = folded_name, .looks = {.body = "human"}},
          .whereabouts = {.zone = "village"}};
}

HeldItem held_by(CharacterId character, ItemId id, const std::string& key, int32_t count,
                 const Location& location) {
  return {character, share({id, key, count, location})};
}

Batch grant(uint64_t number, uint64_t item, int64_t at_ms) {
  const Deed deed{at_ms, {"api", "reward", ""}, false, {made(held_by(ann_id, {item}, "apple"))}};
  return {.number = number, .at_ms = at_ms, .deeds = {deed}};
}

std::vector<Batch> sample_batches() {
  return {arrivals(), gift(), aftermath()};
}

CharacterRecord sample_ann() {
  CharacterRecord ann = plain_character(ann_id.value, "ann");
  ann.name.text = "Ann";
  ann.sheet = {.name = "Ann",
               .looks = {"human", "pale", {{"hair", "long"}}, {{"skin", {255, 128, 0}}}, 1050},
               .base = {{"forgotten_skill", -1}, {"str", 80'000}},
               .vitals = {{"health", 73}, {"mana", 0}},
               .effects = {{"bless", 600}, {"curse", 1}},
               .items = {*bag().item, *pouch().item, *ring().item,
                         *held_by(ann_id, logs_id, "log", 8).item}};
  ann.whereabouts = {"village", {INT32_MIN, -1, INT32_MAX}, 65535};
  ann.marks = {{UINT64_MAX, UINT64_MAX - 1, UINT64_MAX - 2}, {7, 2}};
  ann.name.skeleton = "ann";
  ann.outcomes = {{1, UINT64_MAX, UINT64_MAX - 1, Refusal{Error::too_heavy, "3 kg too heavy"}},
                  {2, 7, 1, std::nullopt, split_id}};
  return ann;
}

CharacterRecord sample_bob() {
  CharacterRecord bob = plain_character(bob_id.value, "bob");
  bob.name.text = bob.sheet.name = "Bob";
  bob.name.skeleton = "bob";
  bob.npc = true;
  bob.account.clear();
  bob.sheet.items = {*held_by(bob_id, bob_logs_id, "log", 5).item};
  return bob;
}

KeptAnswer sample_answer() {
  return {"order-1", "9f2c", 200, R"({"results":[{}]})", sample_ms + 2000};
}

void expect_sample(Store& store) {
  EXPECT_EQ(must(store.queries().load_character("ann")), sample_ann());
  EXPECT_EQ(must(store.queries().load_character("bob")), sample_bob());
  const auto reader = must(store.open_writer("reader"));
  EXPECT_EQ(must(reader->claim_key("order-1", "", sample_ms + 3000)).stored, sample_answer());
  const StartingState state = must(store.queries().starting_state());
  EXPECT_EQ(state.ground, (std::vector{dropped(chest()), dropped(coin())}));
  EXPECT_EQ(state.bans, bans());
  EXPECT_EQ(state.npcs, std::vector<std::string>{"bob"});

  std::vector<ItemChange> item_changes;
  std::vector<SheetChange> sheet_changes;
  for (const LedgerEntry& entry : must(store.queries().ledger(0, 100))) {
    if (entry.item) item_changes.push_back(*entry.item);
    if (entry.sheet) sheet_changes.push_back(*entry.sheet);
  }
  Deed all;
  for (const Batch& batch : sample_batches()) {
    for (const Deed& deed : batch.deeds) {
      all.items.insert(all.items.end(), deed.items.begin(), deed.items.end());
      all.sheets.insert(all.sheets.end(), deed.sheets.begin(), deed.sheets.end());
    }
  }
  EXPECT_EQ(item_changes, all.items);
  EXPECT_EQ(sheet_changes, all.sheets);
  expect_clean(store.audit());
}

void expect_clean(const Result<AuditReport>& report) {
  EXPECT_EQ(must(report).problems, std::vector<std::string>{});
}

DamagedSample::DamagedSample(Backend backend, const std::string& statements) : site(backend) {
  must(must(store->open_writer("server"))->commit(sample_batches()));
  site.connect()->run_script(statements);
}

SampleStore::SampleStore(Backend backend) : site(backend) {
  reopen();
  must(writer->reserve_ids(sample_next_id - 1));
  must(writer->commit(sample_batches()));
}

void SampleStore::reopen(const StoreOptions& options) {
  close();
  store = site.open(options);
  writer = must(store->open_writer("server"));
}

void SampleStore::close() {
  writer.reset();
  store.reset();
}

FileSizeLimit::FileSizeLimit(uint64_t bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  getrlimit(RLIMIT_FSIZE, &before_);
  const rlimit limit{bytes, before_.rlim_max};
  setrlimit(RLIMIT_FSIZE, &limit);
}

FileSizeLimit::~FileSizeLimit() {
  setrlimit(RLIMIT_FSIZE, &before_);
}

}  // namespace troupe::test
