#include "tests/sim/disk.h"

#include <utility>

namespace troupe::sim {

void Disk::open_writer() {
  zombie_ = std::exchange(writer_, database_.open_writer("server").value());
  zombie_last_batch_ = model_.last_batch();
  model_.on_new_writer();
}

// As if the old process had only been paused, and went on with its next batch.
void Disk::wake_zombie() {
  const Batch late{.number = zombie_last_batch_ + 1};
  const Written<> written = std::exchange(zombie_, nullptr)->commit({&late, 1});
  if (written || written.error().kind != WriteFailure::Kind::fenced)
    run_.fail("fenced", "the last server could still write after the next had taken over");
  run_.count("fault: zombie writer");
}

template <class Write>
auto Disk::unreliably(std::string_view what, Write write) -> decltype(write()) {
  const tl::unexpected<WriteFailure> disk_error({WriteFailure::Kind::retry, "disk I/O error"});
  if (is_failing() && run_.random.one_in(2)) {
    run_.count(fmt::format("fault: failed {}", what));
    run_.trace("disk: fails a {}", what);
    return disk_error;
  }
  auto written = write();
  if (!written) run_.fail("store", "a sound disk refused a {}: {}", what, written.error().message);
  if (zombie_) wake_zombie();
  if (!written || !is_failing()) return written;
  run_.count(fmt::format("fault: ambiguous {}", what));
  run_.trace("disk: stores a {}, but reports failure", what);
  return disk_error;
}

// These are too few to meet a fault by chance, so some bring one with them.
template <class Call>
auto Disk::call_directory(Call call) {
  if (!is_failing() && run_.random.one_in(10))
    fail_until(run_.now_ms + run_.random.between(1, 300));
  return unreliably("directory call", call);
}

Written<> Disk::commit(std::span<const Batch> batches) {
  if (run_.now_ms < slow_until_ms_) stall_until(run_.now_ms + run_.random.between(100, 300));
  return unreliably("commit", [&] {
    return writer_->commit(batches).map([&] {
      run_.trace("disk: stores through batch {}", batches.back().number);
      model_.on_commit(batches);
    });
  });
}

Written<uint64_t> Disk::reserve_ids(uint64_t count) {
  return call_directory([&] { return writer_->reserve_ids(count); });
}

Written<NameClaim> Disk::claim_name(const Name& name, std::string_view account, size_t limit) {
  model_.on_claim(std::string(account), name.text);
  return call_directory([&] { return writer_->claim_name(name, account, limit); });
}

Result<bool> Disk::sweep() {
  Result<bool> swept = writer_->sweep();
  if (!swept) run_.fail("store", "a sound disk refused a sweep: {}", swept.error().message);
  return swept;
}

Written<NameClaim> Disk::claim_new_name(const Name& name, std::string_view folded_now) {
  return call_directory([&] { return writer_->claim_new_name(name, folded_now); });
}

Written<NameClaim> Disk::claim_places(std::span<const std::string> names, std::string_view account,
                                      size_t limit) {
  return call_directory([&] { return writer_->claim_places(names, account, limit); });
}

Written<Claimed<CharacterRecord>> Disk::claim_character(std::string_view folded_name) {
  auto claimed = call_directory([&] { return writer_->claim_character(folded_name); });
  if (claimed && claimed->stored)
    model_.on_claim(claimed->stored->account, claimed->stored->name.text);
  return claimed;
}

Written<Claimed<KeptAnswer>> Disk::claim_key(std::string_view key, std::string_view digest,
                                             int64_t now_ms) {
  return call_directory([&] { return writer_->claim_key(key, digest, now_ms); });
}

Written<> Disk::release(std::span<const Claim> claims) {
  return call_directory([&] { return writer_->release(claims); });
}

}  // namespace troupe::sim
