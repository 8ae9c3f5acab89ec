#include "tests/sim/disk.h"

#include <utility>

namespace troupe::sim {

void Disk::open_writer() {
  zombie_ = std::exchange(writer_, database_.open_writer(name_).value());
  zombie_last_batch_ = std::exchange(last_batch_, 0);
  has_joined_ = false;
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
  const bool was_dismissed = is_dismissed();
  auto written = write();
  if (was_dismissed) {
    if (written || written.error().kind != WriteFailure::Kind::fenced)
      run_.fail("fenced", "the {} of {} got past the fence after its lease had ended", what, name_);
    run_.count("cluster: writes fenced");
    return written;
  }
  if (!written) run_.fail("store", "a sound disk refused a {}: {}", what, written.error().message);
  if (zombie_) wake_zombie();
  if (!written || !is_failing()) return written;
  run_.count(fmt::format("fault: ambiguous {}", what));
  run_.trace("disk: stores a {}, but reports failure", what);
  return disk_error;
}

// These are too few to meet a fault by chance, so some bring one with them. A node makes many more.
template <class Call>
auto Disk::call_directory(Call call) {
  if (!is_failing() && run_.random.one_in(has_joined_ ? 80 : 10))
    fail_until(run_.now_ms + run_.random.between(1, 300));
  return unreliably("directory call", call);
}

Written<> Disk::commit(std::span<const Batch> batches) {
  if (run_.now_ms < slow_until_ms_) stall_until(run_.now_ms + run_.random.between(100, 300));
  return unreliably("commit", [&] {
    return writer_->commit(batches).map([&] {
      run_.trace("disk: stores through batch {} of {}", batches.back().number, name_);
      while (!batches.empty() && batches.front().number <= last_batch_)
        batches = batches.subspan(1);
      last_batch_ += batches.size();
      // What a dismissed node stores is a failure already.
      if (!is_dismissed()) model_.on_commit(batches);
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
  // To give an answer that is kept is no write, so it needs no fence.
  if (is_dismissed()) {
    if (auto kept = writer_->claim_key(key, digest, now_ms); kept && kept->stored) return kept;
  }
  return call_directory([&] { return writer_->claim_key(key, digest, now_ms); });
}

Written<> Disk::release(std::span<const Claim> claims) {
  return call_directory([&] { return writer_->release(claims); });
}

Written<bool> Disk::close_account(std::string_view account) {
  return call_directory([&] { return writer_->close_account(account); });
}

Written<Claimed<StoredZones>> Disk::claim_zone(std::string_view address) {
  return call_directory([&] { return writer_->claim_zone(address); });
}

Written<Claimed<std::vector<HeldItem>>> Disk::claim_chests(std::string_view account) {
  return call_directory([&] { return writer_->claim_chests(account); });
}

Written<ClusterView> Disk::beat(const Node& self) {
  return unreliably("beat", [&] {
    Written<ClusterView> view = writer_->beat(self);
    if (view) leases_.on_beat(name_, *view);
    has_joined_ |= view.has_value();
    return view;
  });
}

Written<> Disk::leave() {
  return unreliably("leave",
                    [&] { return writer_->leave().map([&] { leases_.on_leave(name_); }); });
}

}  // namespace troupe::sim
