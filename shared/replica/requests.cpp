#include "shared/replica/requests.h"

#include <algorithm>
#include <utility>

#include "shared/core/overloaded.h"
#include "shared/replica/client_options.h"
#include "shared/wire/message_codec.h"

namespace troupe::replica {
namespace {

// A restarted server gives entity ids out afresh, so the old one may now be someone else's. With
// one that names nobody, a command that had run still gets its answer, and any other `not_found`.
void aim_at_nobody(Command& command) {
  const Overloaded forget{[](EntityId& entity) {
                            if (entity) entity = {INT64_MAX};
                          },
                          [](auto& /*other*/) {}};
  const auto forget_each = [&](auto&&... fields) { (forget(fields), ...); };
  std::visit([&](auto& specific) { specific.fields(specific, forget_each); }, command);
}

}  // namespace

Result<uint64_t> Requests::add(Command command) {
  if (waiting_.size() + replies_.size() >= max_open_requests) {
    return refuse(Error::rate_limited,
                  "{} requests wait for a reply and {} replies wait to be taken; the limit is {}.",
                  waiting_.size(), replies_.size(), max_open_requests);
  }
  waiting_.emplace(++last_seq_, std::move(command));
  return last_seq_;
}

size_t Requests::send(Bytes& out) {
  size_t resent = 0;
  for (auto next = waiting_.lower_bound(next_to_send_); next != waiting_.end(); ++next) {
    const uint64_t seq = next->first;
    // Any further, and the server could forget the reply to the oldest, and run it again if it
    // were sent again.
    if (seq + 1 - waiting_.begin()->first >= remembered_replies) break;
    append_client_message(msg::Request{seq, next->second}, out);
    if (seq <= sent_through_) ++resent;
    sent_through_ = std::max(sent_through_, seq);
    next_to_send_ = seq + 1;
  }
  TROUPE_ASSERT(sent_through_ <= last_seq_ && next_to_send_ <= sent_through_ + 1);
  return resent;
}

const Command* Requests::find(uint64_t seq) const {
  const auto found = waiting_.find(seq);
  return found == waiting_.end() || seq > sent_through_ ? nullptr : &found->second;
}

void Requests::on_reply(Reply reply) {
  const auto found = waiting_.find(reply.seq);
  if (found == waiting_.end() || reply.seq > sent_through_) return;
  if (!reply.refusal && std::holds_alternative<cmd::Quit>(found->second)) quit_answered_ = true;
  waiting_.erase(found);
  replies_.push_back(std::move(reply));
}

void Requests::on_new_server(Tick tick, bool was_handed_off) {
  for (auto& request : waiting_) aim_at_nobody(request.second);
  if (was_handed_off) return;
  for (auto next = waiting_.begin(); next != waiting_.end() && next->first <= sent_through_;) {
    if (is_durable(next->second)) {
      ++next;
      continue;
    }
    const Refused refused = refuse(
        Error::disconnected, "The server restarted before it answered {}.", name_of(next->second));
    replies_.push_back({.seq = next->first, .tick = tick, .refusal = refused.value()});
    next = waiting_.erase(next);
  }
}

void Requests::fail_all(Tick tick, const Refusal& why) {
  for (const auto& request : waiting_) {
    const char* fate = request.first <= sent_through_ ? "may or may not have run" : "was not sent";
    const Refused refused =
        refuse(Error::disconnected, "The {} {}. {}", name_of(request.second), fate, why.message);
    replies_.push_back({.seq = request.first, .tick = tick, .refusal = refused.value()});
  }
  waiting_.clear();
}

std::optional<Reply> Requests::take_reply(uint64_t seq) {
  const auto found = std::find_if(replies_.begin(), replies_.end(),
                                  [&](const Reply& reply) { return reply.seq == seq; });
  if (found == replies_.end()) return std::nullopt;
  Reply reply = std::move(*found);
  replies_.erase(found);
  return reply;
}

std::vector<Reply> Requests::take_replies() {
  return std::exchange(replies_, {});
}

bool Requests::has_quit() const {
  if (quit_answered_) return true;
  // If the quit is all that is left to hear about, there is nothing to come back for.
  return waiting_.size() == 1 && waiting_.begin()->first <= sent_through_ &&
         std::holds_alternative<cmd::Quit>(waiting_.begin()->second);
}

}  // namespace troupe::replica
