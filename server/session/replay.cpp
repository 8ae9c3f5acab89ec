#include "server/session/replay.h"

#include <algorithm>

namespace troupe {
namespace {

// Null or const, as the record is.
auto* mark_in(auto& record, uint64_t nonce) {
  const auto found = std::find_if(record.marks.begin(), record.marks.end(),
                                  [&](const NonceMark& mark) { return mark.nonce == nonce; });
  return found == record.marks.end() ? nullptr : &*found;
}

void keep_in(CharacterRecord& record, Outcome outcome) {
  std::vector<Outcome>& outcomes = record.outcomes;
  outcome.ordinal = outcomes.empty() ? 1 : outcomes.back().ordinal + 1;
  if (outcomes.size() >= remembered_replies) {
    if (NonceMark* mark = mark_in(record, outcomes.front().nonce))
      mark->forgotten_through = std::max(mark->forgotten_through, outcomes.front().seq);
    outcomes.erase(outcomes.begin());
  }
  outcomes.push_back(std::move(outcome));
}

}  // namespace

void open_nonce(CharacterRecord& record, uint64_t nonce, uint64_t sent_through) {
  if (find_mark(record, nonce) != nullptr) return;
  if (record.marks.size() >= remembered_nonces) record.marks.erase(record.marks.begin());
  record.marks.push_back({nonce, sent_through, sent_through});
}

void make_latest(CharacterRecord& record, uint64_t nonce) {
  std::stable_partition(record.marks.begin(), record.marks.end(),
                        [&](const NonceMark& mark) { return mark.nonce != nonce; });
}

const NonceMark* find_mark(const CharacterRecord& record, uint64_t nonce) {
  return mark_in(record, nonce);
}

Replay::Replay(const CharacterRecord& record, uint64_t nonce)
    : nonce_(nonce), forgotten_through_(find_mark(record, nonce)->seq) {}

std::optional<Outcome> Replay::recall(const CharacterRecord& record,
                                      const msg::Request& request) const {
  const uint64_t seq = request.seq;
  const NonceMark* mark = find_mark(record, nonce_);
  TROUPE_ASSERT(mark != nullptr);  // only a later login can push it out, and that ends this one
  if (seq > mark->seq) return std::nullopt;
  for (const Outcome& outcome : record.outcomes) {
    if (outcome.nonce == nonce_ && outcome.seq == seq) return outcome;
  }
  for (const Run& run : transient_) {
    if (run.first <= seq && seq <= run.last) return Outcome{.refusal = run.refusal};
  }
  // Had it run, it would still be in one of the two. So it was put off, and later ones have run.
  if (seq > mark->forgotten_through && (is_durable(request.command) || seq > forgotten_through_)) {
    return Outcome{.refusal = refuse(Error::rate_limited,
                                     "Request {} came when the server could not take it, and was "
                                     "never run. Try it again.",
                                     seq)
                                  .value()};
  }
  return Outcome{
      .refusal = refuse(Error::bad_request,
                        "Request {} is older than those that the server remembers, so it was not "
                        "run now.",
                        seq)
                     .value()};
}

void Replay::remember(CharacterRecord& record, const Reply& reply, bool durable) {
  mark_in(record, nonce_)->seq = reply.seq;
  if (durable) {
    keep_in(record, {.nonce = nonce_,
                     .seq = reply.seq,
                     .refusal = reply.refusal,
                     .item = reply.item,
                     .result = reply.result});
    return;
  }
  TROUPE_ASSERT(!reply.item);  // an item is stored state
  if (!transient_.empty() && transient_.back().last + 1 == reply.seq &&
      transient_.back().refusal == reply.refusal) {
    transient_.back().last = reply.seq;
    return;
  }
  if (transient_.size() >= remembered_replies) {
    forgotten_through_ = transient_.front().last;
    transient_.erase(transient_.begin());
  }
  transient_.push_back({reply.seq, reply.seq, reply.refusal});
}

}  // namespace troupe
