#include "tests/sim/marsh_book.h"

namespace troupe::sim::marsh {

int64_t Book::new_whim(bool doomed) {
  if (doomed) doomed_.insert(last_token_ + 1);
  return ++last_token_;
}

void Book::on_whim_answered(int64_t token, const Reply& reply) {
  if (!reply.refusal) {
    if (!stored_.contains(token))
      run_.fail("acknowledged", "whim {} is answered, and not on disk", token);
    if (reply.result != std::to_string(token))
      run_.fail("result", "whim {} gave {}", token, reply.result);
    return;
  }
  // The client made this answer itself, and knows nothing.
  if (reply.refusal->code == Error::disconnected) return;
  refused_.insert(token);
  if (stored_.contains(token)) run_.fail("no trace", "whim {} was refused, and is on disk", token);
}

void Book::on_whim_heard(const std::string& name, int64_t token) {
  run_.count("seen: messages");
  if (!stored_.contains(token))
    run_.fail("no trace", "{} got the message of whim {}, which is not on disk", name, token);
}

void Book::on_whim_seen(const std::string& name, int64_t token) {
  if (doomed_.contains(token))
    run_.fail("no trace", "{} sees the creature of whim {}, which failed", name, token);
}

void Book::on_quest_done(const std::string& name) {
  if (!quests_paid_.contains(name))
    run_.fail("acknowledged", "{} has done a quest that is not on disk", name);
  if (!quests_answered_.insert(name).second)
    run_.fail("quest", "{} has done the quest twice", name);
}

void Book::on_commit(std::span<const Batch> batches) {
  for (const Batch& batch : batches) {
    for (const Deed& deed : batch.deeds) on_deed(deed);
  }
}

void Book::on_deed(const Deed& deed) {
  const std::string& reason = deed.cause.reason;
  run_.count("stored: " + reason);
  for (const SheetChange& change : deed.sheets) on_change(deed, change);
  if (reason == "call commission") ++swords_owed_;
  if (reason == "timer forge" && !deed.items.empty() && --swords_owed_ < 0)
    run_.fail("timer", "a sword was forged that nobody had paid for");
  if (reason.starts_with("call ") && deed.cause.script.empty())
    run_.fail("ledger", "no script is named for {}", reason);
}

void Book::on_change(const Deed& deed, const SheetChange& change) {
  if (deed.cause.reason == "call quest" && change.field == "currency") {
    run_.count("stored: quests paid");
    if (!quests_paid_.insert(deed.cause.actor).second)
      run_.fail("quest", "{} was paid twice", deed.cause.actor);
  }
  if (change.field != "property" || !change.to_property) return;
  const int64_t token = change.to_property->number;
  if (change.key == "whim") {
    if (refused_.contains(token) || doomed_.contains(token))
      run_.fail("no trace", "whim {} was refused, and is stored", token);
    if (!stored_.insert(token).second) run_.fail("once", "whim {} is stored twice", token);
    echoes_owed_.insert(token);
  } else if (change.key.ends_with("echo") && echoes_owed_.erase(token) == 0) {
    run_.fail("timer", "the timer of whim {} fired again, or was never set", token);
  }
}

}  // namespace troupe::sim::marsh
