#include "server/engine/batcher.h"

#include <algorithm>

#include "server/engine/log.h"
#include "server/world/timers.h"
#include "server/world/transaction.h"

namespace troupe {
namespace {

// The next block is asked for at half, so the largest transaction soon finds all that it needs.
constexpr uint64_t id_block = 2 * max_new_items;
constexpr int64_t stall_ms = 4000;

// What a batch stores of a character: all but the outcomes already saved, which are set aside
// during the copy. Its items are stored by their changes, so a save does not cost the backpack.
CharacterRecord snapshot(Character& character) {
  CharacterRecord& record = character.record;
  TROUPE_ASSERT(record.sheet.items.empty());
  std::vector<Outcome> outcomes = std::exchange(record.outcomes, {});
  CharacterRecord copy = record;
  const auto fresh = std::partition_point(
      outcomes.begin(), outcomes.end(),
      [&](const Outcome& outcome) { return outcome.ordinal <= character.outcomes_saved_through; });
  copy.outcomes.assign(fresh, outcomes.end());
  if (!outcomes.empty()) character.outcomes_saved_through = outcomes.back().ordinal;
  record.outcomes = std::move(outcomes);
  return copy;
}

}  // namespace

Batcher::Batcher(World& world, StoreQueue& queue, const Limits& limits)
    : world_(world), queue_(queue), limits_(limits) {
  world_.id_ceiling = world_.ids.next;
  // Directory calls keep their order, so the ids come before any character that could need one.
  reserve_ids();
}

void Batcher::reserve_ids() {
  TROUPE_ASSERT(world_.ids.next <= world_.id_ceiling);
  const bool has_enough = world_.id_ceiling - world_.ids.next >= id_block / 2;
  if (has_enough || progress().failure || std::exchange(reserving_ids_, true)) return;
  queue_.call<uint64_t>([](Directory& directory) { return directory.reserve_ids(id_block); },
                        [this](const Result<uint64_t>& first) {
                          reserving_ids_ = false;
                          if (!first) return;
                          TROUPE_ASSERT(*first >= world_.id_ceiling);
                          // The ids in between are another writer's, and the world has one range.
                          if (*first != world_.id_ceiling) world_.ids.next = *first;
                          world_.id_ceiling = *first + id_block;
                        });
}

// A hung disk gives no error. Ticks are counted as well as time, since a process that was paused
// has not given the store its chance.
void Batcher::watch_for_stall() {
  if (const uint64_t steps = queue_.steps(); steps != steps_ || stepped_ms_ == 0) {
    steps_ = steps;
    stepped_tick_ = world_.tick;
    stepped_ms_ = world_.now.steady_ms;
  }
  std::optional<Refusal> why;
  if (world_.now.steady_ms - stepped_ms_ >= stall_ms &&
      (world_.tick - stepped_tick_) * tick_ms >= stall_ms) {
    why = refuse(Error::storage_unavailable, "the disk has not answered for {} s", stall_ms / 1000)
              .value();
  }
  queue_.set_stalled(std::move(why));
}

void Batcher::catch_up() {
  watch_for_stall();
  queue_.set_expiry_time(world_.now.expiry_ms());
  queue_.poll();
  TROUPE_ASSERT(committed() <= last_sealed_);
  const std::optional<Refusal>& failure = progress().failure;
  if (failure && !was_failing_ && !progress().halted)
    log(Severity::error, "cannot save, and will keep trying: {}", failure->message);
  if (!failure && was_failing_) log(Severity::info, "saving works again");
  was_failing_ = failure.has_value();
  world_.is_saving = !failure;
  reserve_ids();

  // One that a callback adds waits for the next call, as promised.
  for (size_t left = waiting_.size(); left > 0 && has_due_callback(); --left) {
    const std::function<void()> callback = std::move(waiting_.front().second);
    waiting_.pop_front();
    callback();
  }
}

bool Batcher::has_open_changes() const {
  return !world_.unsaved.characters.empty() || !world_.unsaved.deeds.empty() ||
         open_.other_records() > 0;
}

void Batcher::seal() {
  if (progress().failure) return;
  open_operations_ = 0;
  if (!has_open_changes()) return;
  Batch batch = std::exchange(open_, {});
  batch.number = ++last_sealed_;
  batch.at_ms = world_.now.expiry_ms();
  batch.deeds = std::exchange(world_.unsaved.deeds, {});
  for (Character* character : std::exchange(world_.unsaved.characters, {})) {
    TROUPE_ASSERT(character->unsaved && !character->resident && character->saved_in < batch.number);
    if (character->only_paid && !character->drifted && !character->presence) {
      const CharacterRecord& record = character->record;
      batch.purses.push_back({record.id, record.name.folded, record.sheet.currencies});
    } else {
      record_whereabouts(*character);
      record_timers(world_, *character);
      batch.characters.push_back(snapshot(*character));
    }
    character->unsaved = false;
    character->drifted = false;
    character->saved_in = batch.number;
  }
  queue_.submit(std::move(batch));
}

// Open changes will be the next batch, whenever that is sealed, so a barrier never falls.
uint64_t Batcher::barrier() const {
  return last_sealed_ + (has_open_changes() ? 1 : 0);
}

Result<> Batcher::check_accepting() const {
  if (progress().failure) {
    return refuse(Error::storage_unavailable,
                  "The server cannot save just now, so nothing was changed. Try again.");
  }
  if (progress().waiting_operations + open_operations_ < limits_.waiting_operations) return {};
  return refuse(Error::rate_limited,
                "The limit of {} operations are waiting for the disk. Try again.",
                limits_.waiting_operations);
}

void Batcher::after_commit(std::function<void()> callback) {
  TROUPE_ASSERT(waiting_.empty() || waiting_.back().first <= barrier());
  waiting_.emplace_back(barrier(), std::move(callback));
}

}  // namespace troupe
