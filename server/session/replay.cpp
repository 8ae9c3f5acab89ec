#include "server/session/replay.h"

#include <algorithm>

namespace troupe {

// The open nonce is always the last mark.
void open_nonce(CharacterRecord& record, uint64_t nonce, uint64_t sent_through) {
  std::vector<NonceMark>& marks = record.marks;
  const auto known = std::find_if(marks.begin(), marks.end(),
                                  [&](const NonceMark& mark) { return mark.nonce == nonce; });
  if (known != marks.end()) {
    std::rotate(known, known + 1, marks.end());
    return;
  }
  if (marks.size() >= remembered_nonces) marks.erase(marks.begin());
  marks.push_back({nonce, sent_through});
}

std::optional<Outcome> recall(const CharacterRecord& record, uint64_t nonce, uint64_t seq) {
  TROUPE_ASSERT(!record.marks.empty() && record.marks.back().nonce == nonce);
  if (seq > record.marks.back().seq) return std::nullopt;
  for (const Outcome& outcome : record.outcomes) {
    if (outcome.nonce == nonce && outcome.seq == seq) return outcome;
  }
  return Outcome{
      .refusal =
          refuse(
              Error::bad_request,
              "Request {} is older than the {} that the server remembers, so it was not run now.",
              seq, remembered_replies)
              .value()};
}

void remember(CharacterRecord& record, Outcome outcome) {
  std::vector<Outcome>& outcomes = record.outcomes;
  record.marks.back().seq = outcome.seq;
  outcome.ordinal = outcomes.empty() ? 1 : outcomes.back().ordinal + 1;
  if (outcomes.size() >= remembered_replies) outcomes.erase(outcomes.begin());
  outcomes.push_back(std::move(outcome));
}

}  // namespace troupe
