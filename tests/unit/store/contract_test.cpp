// What every store promises to two writers on one database. These know the interfaces alone.

#include <algorithm>
#include <future>

#include "tests/unit/store/sample.h"

namespace troupe::test {
namespace {

class TwoWriters : public testing::TestWithParam<Backend> {
 protected:
  TwoWriters() { must(open("founder")->commit(sample_batches())); }

  std::unique_ptr<Writer> open(const std::string& name) { return must(store->open_writer(name)); }
  // As a server does at its start.
  std::unique_ptr<Writer> take_over(const std::string& name) {
    std::unique_ptr<Writer> successor = open(name);
    must(successor->reserve_ids(1));
    return successor;
  }

  static Written<> commit(Writer& writer, const Batch& batch) { return writer.commit({&batch, 1}); }
  static void release(Writer& writer, Claim::Kind kind, const std::string& key) {
    must(writer.release(std::vector<Claim>{{kind, key}}));
  }
  static Name name(const std::string& folded) { return plain_character(0, folded).name; }
  static NameClaim claim_name(Writer& writer, const Name& wanted, std::string_view account = "x") {
    return must(writer.claim_name(wanted, account, 3));
  }
  bool has_item(uint64_t id) { return must(store->queries().load_item({id})).has_value(); }

  // Both writers make the same calls at once, each trying again when told to.
  template <class Call>
  auto race(int calls, Call call) {
    const auto run = [&](Writer* writer, int side) {
      std::vector<typename decltype(call(*writer, 0, 0))::value_type> results;
      for (int tries = 0; std::ssize(results) < calls && tries < calls + 1000; ++tries) {
        auto result = call(*writer, side, static_cast<int>(results.size()));
        if (result || result.error().kind != to_retry) results.push_back(must(std::move(result)));
      }
      return results;
    };
    auto other = std::async(std::launch::async, run, b.get(), 1);
    auto results = run(a.get(), 0);
    for (auto& result : other.get()) results.push_back(std::move(result));
    EXPECT_EQ(std::ssize(results), 2 * calls);
    return results;
  }

  Site site{GetParam()};
  std::unique_ptr<Store> store = site.open();
  std::unique_ptr<Writer> a = open("a");
  std::unique_ptr<Writer> b = open("b");
};

TEST_P(TwoWriters, EachCountsItsOwnBatches) {
  must(commit(*a, grant(1, 101)));
  must(commit(*a, grant(2, 102)));
  must(commit(*b, grant(1, 201)));
  must(commit(*take_over("a"), grant(1, 301)));
  for (const uint64_t id : {101, 102, 201, 301}) EXPECT_TRUE(has_item(id)) << id;
  EXPECT_THAT(commit(*b, grant(3, 203)), FailsAs(rejected, "does not follow batch 1"));
  expect_clean(store->audit());
}

TEST_P(TwoWriters, ARetryStoresNothingTwiceWhateverTheOtherDidBetween) {
  must(commit(*a, grant(1, 101)));
  must(b->commit(std::vector{grant(1, 201), grant(2, 202), grant(3, 203)}));
  must(a->commit(std::vector{grant(1, 101), grant(2, 102)}));
  EXPECT_TRUE(has_item(102));
  EXPECT_EQ(must(store->audit()).ledger_rows, sample_ledger_rows + 5);
}

TEST_P(TwoWriters, CommittingAtOnceLeavesOneLedgerWithoutGaps) {
  race(20, [](Writer& writer, int side, int index) {
    return commit(writer, grant(index + 1, 100 + 2 * index + side)).map([&] { return index; });
  });
  EXPECT_EQ(must(store->queries().ledger(sample_ledger_rows, 100)).size(), 40U);
  expect_clean(store->audit());
}

TEST_P(TwoWriters, OneThatWasSupersededIsFencedInEveryCall) {
  must(commit(*a, grant(1, 101)));
  const auto successor = take_over("a");
  must(successor->claim_character("ann"));
  const auto is_fenced = FailsAs(fenced, "taken over");
  EXPECT_THAT(commit(*a, grant(2, 102)), is_fenced);
  EXPECT_THAT(commit(*a, grant(1, 101)), is_fenced) << "even for what it has stored";
  EXPECT_THAT(a->reserve_ids(1), is_fenced);
  EXPECT_THAT(a->claim_name(name("cy"), "x", 3), is_fenced);
  EXPECT_THAT(a->claim_character("bob"), is_fenced);
  EXPECT_THAT(a->claim_key("order-2", "", sample_ms), is_fenced);
  EXPECT_THAT(a->release(std::vector<Claim>{{Claim::Kind::character, "ann"}}), is_fenced);
  EXPECT_FALSE(has_item(102));
  EXPECT_EQ(must(b->claim_character("ann")).rival, "a");
  must(commit(*successor, grant(1, 103)));
}

TEST_P(TwoWriters, ANewNameClashesWithEveryCharacterButItsOwn) {
  must(a->claim_character("ann"));
  must(b->claim_character("bob"));
  EXPECT_EQ(must(a->claim_new_name(sample_bob().name, "ann")).clash, "Bob");
  EXPECT_TRUE(must(a->claim_new_name(sample_ann().name, "ann")).granted);
  for (int retry = 0; retry < 2; ++retry)
    EXPECT_TRUE(must(a->claim_new_name(name("cy"), "ann")).granted);
  EXPECT_FALSE(must(b->claim_new_name(name("cy"), "bob")).granted);
  EXPECT_FALSE(claim_name(*b, name("cy")).granted);
  release(*a, Claim::Kind::character, "cy");
  EXPECT_TRUE(must(b->claim_new_name(name("cy"), "bob")).granted);
}

TEST_P(TwoWriters, APlaceOnAnAccountGoesToOneUntilItIsGivenBack) {
  must(a->claim_character("ann"));
  must(b->claim_character("bob"));
  const auto places = [](Writer& writer, const std::string& folded) {
    return must(writer.claim_places({&folded, 1}, "small", 1)).granted;
  };
  for (int retry = 0; retry < 2; ++retry) EXPECT_TRUE(places(*a, "ann"));
  EXPECT_FALSE(places(*b, "bob"));
  release(*a, Claim::Kind::account_place, "ann");
  EXPECT_TRUE(places(*b, "bob"));
  EXPECT_EQ(must(b->claim_character("ann")).rival, "a");
}

TEST_P(TwoWriters, ASuccessorNeverBuildsOnAWorldThatHasChangedSinceItOpened) {
  must(commit(*a, grant(1, 101)));
  const auto successor = open("a");
  const bool old_wrote = commit(*a, grant(2, 102)).has_value();
  const bool new_wrote = commit(*successor, grant(1, 103)).has_value();
  EXPECT_NE(old_wrote, new_wrote);
  EXPECT_EQ(has_item(102), old_wrote);
  EXPECT_EQ(has_item(103), new_wrote);
}

TEST_P(TwoWriters, OfTwoThatOpenUnderOneNameOnlyOneWrites) {
  const auto twin = open("a");
  EXPECT_NE(commit(*a, grant(1, 101)).has_value(), commit(*twin, grant(1, 102)).has_value());
  EXPECT_NE(has_item(101), has_item(102));
}

TEST_P(TwoWriters, BlocksOfIdsNeverOverlap) {
  auto firsts = race(20, [](Writer& writer, int, int) { return writer.reserve_ids(100); });
  firsts.push_back(must(open("a")->reserve_ids(100)));
  std::sort(firsts.begin(), firsts.end());
  EXPECT_GT(firsts.front(), coin_id.value);
  for (size_t index = 1; index < firsts.size(); ++index)
    EXPECT_GE(firsts[index], firsts[index - 1] + 100);
}

TEST_P(TwoWriters, ANameClashesWithOneThatIsStoredOrClaimedOrLooksAlike) {
  must(a->claim_character("ann"));
  ASSERT_TRUE(claim_name(*a, {"Cy", "cy", "~cy"}).granted);
  EXPECT_TRUE(claim_name(*a, {"Cy", "cy", "~cy"}).granted) << "a retry";
  const auto clash = [](Writer& writer, const Name& wanted) {
    const NameClaim claim = claim_name(writer, wanted);
    return claim.granted ? "granted" : claim.clash.value_or("full");
  };
  for (Writer* writer : {a.get(), b.get()}) {
    EXPECT_EQ(clash(*writer, {"ANN", "ann", "other"}), "Ann");
    EXPECT_EQ(clash(*writer, {"Аnn", "аnn", "ann"}), "Ann");
    EXPECT_EQ(clash(*writer, {"Су", "су", "~cy"}), "Cy");
  }
  EXPECT_EQ(clash(*b, {"CY", "cy", "other"}), "Cy");
  release(*a, Claim::Kind::character, "cy");
  EXPECT_EQ(clash(*b, {"CY", "cy", "~cy"}), "granted");
}

TEST_P(TwoWriters, AnAccountsLimitCountsEachStoredOrClaimedCharacterOnce) {
  const std::string account = sample_ann().account;
  CharacterRecord cy = plain_character(3, "cy");
  cy.account = account;
  ASSERT_TRUE(claim_name(*a, cy.name, account).granted);
  must(commit(*a, {.number = 1, .characters = {cy}}));
  EXPECT_TRUE(claim_name(*b, name("di"), account).granted);
  EXPECT_TRUE(claim_name(*b, name("di"), account).granted) << "a retry, at the limit";
  const NameClaim fourth = claim_name(*a, name("ed"), account);
  EXPECT_FALSE(fourth.granted || fourth.clash);
  EXPECT_EQ(fourth.on_account, 3U);
  for (const char* npc : {"n1", "n2", "n3", "n4"})
    EXPECT_TRUE(claim_name(*a, name(npc), "").granted);
}

TEST_P(TwoWriters, ARaceGivesEachNamePlaceAndKeyToOne) {
  const auto granted = [](const std::vector<NameClaim>& claims) {
    return std::count_if(claims.begin(), claims.end(), std::mem_fn(&NameClaim::granted));
  };
  EXPECT_EQ(granted(race(200,
                         [](Writer& writer, int, int index) {
                           return writer.claim_name(name(fmt::format("n{}", index)), "", 0);
                         })),
            200);
  EXPECT_EQ(granted(race(200,
                         [](Writer& writer, int side, int index) {
                           return writer.claim_name(name(fmt::format("{}-{}", side, index)),
                                                    std::to_string(index / 2), 3);
                         })),
            300);
  const auto keys = race(200, [](Writer& writer, int, int index) {
    return writer.claim_key(std::to_string(index), "", sample_ms);
  });
  for (size_t index = 0; index < 200; ++index)
    EXPECT_NE(keys.at(index).rival.has_value(), keys.at(200 + index).rival.has_value());
}

TEST_P(TwoWriters, ACharacterHasOneHolderAndTheNextGetsItsLastSave) {
  CharacterRecord ann = must(a->claim_character("ann")).stored.value();
  EXPECT_EQ(must(a->claim_character("ann")).stored, sample_ann()) << "a retry";
  release(*b, Claim::Kind::character, "ann");
  const Claimed<CharacterRecord> contested = must(b->claim_character("ann"));
  EXPECT_EQ(contested.rival, "a");
  EXPECT_FALSE(contested.stored);
  EXPECT_THAT(commit(*b, {.number = 1, .characters = {ann}}), FailsAs(rejected, "claimed by"));

  // Each saves the same as it did before, which is no longer what is stored.
  uint64_t number = 2;
  for (Writer* writer : {a.get(), b.get(), a.get(), b.get()}) {
    EXPECT_EQ(must(writer->claim_character("ann")).stored, ann);
    ann.whereabouts.zone = writer == a.get() ? "village" : "cave";
    must(commit(*writer, {.number = number++ / 2, .characters = {ann}}));
    release(*writer, Claim::Kind::character, "ann");
  }
  EXPECT_EQ(must(store->queries().load_character("ann")), ann);
}

TEST_P(TwoWriters, APurseChangesMoneyAloneAndTheLastSaveOfAGroupWins) {
  CharacterRecord ann = must(a->claim_character("ann")).stored.value();
  const auto whole = [&](uint64_t number, Balances money) {
    ann.sheet.currencies = std::move(money);
    ++ann.whereabouts.position.x;
    return Batch{.number = number, .characters = {ann}};
  };
  const auto purse = [&](uint64_t number, Balances money) {
    ann.sheet.currencies = money;
    return Batch{.number = number, .purses = {{ann_id, "ann", std::move(money)}}};
  };
  const auto expect_stored = [&](const std::vector<Batch>& group) {
    must(a->commit(group));
    EXPECT_EQ(must(store->queries().load_character("ann")), ann);
  };
  expect_stored({purse(1, {{"gold", 5}, {"pearls", 1}})});
  expect_stored({whole(2, {{"gold", 7}}), purse(3, {{"gold", 9}})});
  expect_stored({whole(4, {{"gold", 7}})});
  expect_stored({purse(5, {{"gold", 1}}), whole(6, {{"pearls", 2}})});
  expect_stored({purse(7, {})});
  EXPECT_THAT(commit(*b, purse(1, {{"gold", 1}})), FailsAs(rejected, "claimed by"));
}

TEST_P(TwoWriters, LookingForACharacterThatDoesNotExistClaimsNothing) {
  EXPECT_FALSE(must(a->claim_character("cy")).stored);
  EXPECT_TRUE(claim_name(*b, name("cy")).granted);
}

TEST_P(TwoWriters, AKeyRunsOnOneAndThenReplaysOnBoth) {
  const KeptAnswer answer{"order-2", "digest", 200, "{}", sample_ms};
  const Claimed<KeptAnswer> first = must(a->claim_key(answer.key, "", sample_ms));
  EXPECT_FALSE(first.rival || first.stored);
  EXPECT_EQ(must(b->claim_key(answer.key, "", sample_ms)).rival, "a");
  EXPECT_THAT(commit(*b, {.number = 1, .answers = {answer}}), FailsAs(rejected, "claimed by"));
  must(commit(*a, {.number = 1, .answers = {answer}}));
  for (Writer* writer : {a.get(), b.get(), a.get()})
    EXPECT_EQ(must(writer->claim_key(answer.key, "", sample_ms)).stored, answer);

  const int64_t expired_ms = sample_ms + kept_answer_ms;
  EXPECT_FALSE(must(b->claim_key(answer.key, "", expired_ms)).stored);
  EXPECT_EQ(must(a->claim_key(answer.key, "", expired_ms)).rival, "b");
  release(*b, Claim::Kind::idempotency_key, answer.key);
  EXPECT_FALSE(must(a->claim_key(answer.key, "", expired_ms)).rival);
}

TEST_P(TwoWriters, ACrashBetweenAClaimAndItsBatchLeavesNothingStuck) {
  for (const char* each : {"cy", "di", "ed"}) ASSERT_TRUE(claim_name(*a, name(each)).granted);
  must(a->claim_character("ann"));
  must(a->claim_key("order-2", "", sample_ms));
  must(b->claim_character("bob"));
  ASSERT_FALSE(claim_name(*b, name("flo")).granted);

  a = take_over("a");
  for (const char* each : {"cy", "flo", "gus"}) EXPECT_TRUE(claim_name(*b, name(each)).granted);
  EXPECT_FALSE(claim_name(*a, name("di")).granted) << "the limit still holds";
  EXPECT_EQ(must(b->claim_character("ann")).stored, sample_ann());
  EXPECT_FALSE(must(b->claim_key("order-2", "", sample_ms)).rival);
  EXPECT_EQ(must(a->claim_character("bob")).rival, "b");
}

TEST_P(TwoWriters, ASnapshotHoldsUpNoCommitAndSeesNone) {
  must(store->queries().in_snapshot([&] {
    EXPECT_FALSE(has_item(101));
    must(commit(*a, grant(1, 101)));
    EXPECT_FALSE(has_item(101));
  }));
  EXPECT_TRUE(has_item(101));
}

// With a sequence for the ids, this reader would miss rows.
TEST_P(TwoWriters, AReaderThatFollowsTheLedgerMissesNothing) {
  constexpr size_t rows = 200;
  auto reader = std::async(std::launch::async, [&] {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    size_t seen = 0;
    for (uint64_t cursor = sample_ledger_rows;
         cursor < sample_ledger_rows + rows && std::chrono::steady_clock::now() < deadline;) {
      for (const LedgerEntry& entry : must(store->queries().ledger(cursor, 100))) {
        cursor = entry.id;
        ++seen;
      }
    }
    return seen;
  });
  race(rows / 2, [](Writer& writer, int side, int index) {
    return commit(writer, grant(index + 1, 100 + 2 * index + side)).map([&] { return index; });
  });
  EXPECT_EQ(reader.get(), rows);
}

ON_BOTH_STORES(TwoWriters);

}  // namespace
}  // namespace troupe::test
