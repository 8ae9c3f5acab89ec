#include "server/cluster/mailbox.h"

#include <nlohmann/json.hpp>

namespace troupe::cluster {
namespace {

using nlohmann::json;

constexpr size_t max_letters_per_poll = 1024;
constexpr const char* answer_kind = "answer";

// As binary, since a word may be any bytes.
std::string encode(const Words& words) {
  json list = json::array();
  for (const std::string& word : words) list.push_back(json::binary({word.begin(), word.end()}));
  std::string body;
  json::to_cbor(list, body);
  return body;
}

Words decode(const std::string& body) {
  Words words;
  for (const json& word : json::from_cbor(body, true, false)) {
    if (word.is_binary()) words.emplace_back(word.get_binary().begin(), word.get_binary().end());
  }
  return words;
}

}  // namespace

// Questions start at a random number, so that an answer to this node's last life matches none.
Mailbox::Mailbox(World& world, Batcher& batcher, std::string name)
    : world_(world),
      batcher_(batcher),
      name_(std::move(name)),
      last_question_(world.random.next()) {}

void Mailbox::on(const std::string& kind, size_t words, Handler handler) {
  handlers_[kind] = {words, std::move(handler)};
}

void Mailbox::post(const std::string& to, const std::string& kind, const std::string& question,
                   Words words) {
  words.insert(words.begin(), {kind, question});
  batcher_.keep(Letter{to, encode(words)});
}

void Mailbox::send(const std::string& to, const std::string& kind, Words words) {
  post(to, kind, "", std::move(words));
}

void Mailbox::ask(const std::string& to, const std::string& kind, Words words, int64_t patience_ms,
                  Answered answered) {
  const std::string question = std::to_string(++last_question_);
  unanswered_[question] = {world_.now.steady_ms + patience_ms, std::move(answered)};
  post(to, kind, question, std::move(words));
}

void Mailbox::open(const Letter& letter) {
  batcher_.discard_letter(letter.id);
  const Words all = decode(letter.body);
  if (all.size() < 2) return;
  Words words(all.begin() + 2, all.end());
  if (all[0] == answer_kind) {
    if (const auto asked = unanswered_.extract(all[1])) asked.mapped().second(words);
    return;
  }
  const auto handler = handlers_.find(all[0]);
  if (handler == handlers_.end() || words.size() < handler->second.first) return;
  const auto reply = [this, to = letter.from, question = all[1]](Words answer) {
    post(to, answer_kind, question, std::move(answer));
  };
  handler->second.second({letter.from, std::move(words), reply});
}

void Mailbox::poll() {
  std::vector<std::string> overdue;
  for (const auto& [question, asked] : unanswered_) {
    if (asked.first <= world_.now.steady_ms) overdue.push_back(question);
  }
  for (const std::string& question : overdue)
    unanswered_.extract(question).mapped().second(std::nullopt);

  if (batcher_.progress().failure || std::exchange(is_polling_, true)) return;
  // Letters commit out of the order of their ids, so there is no cursor.
  batcher_.store().ask<std::vector<Letter>>(
      [name = name_](Queries& store) { return store.letters_for(name, max_letters_per_poll); },
      [this](const Result<std::vector<Letter>>& letters) {
        is_polling_ = false;
        if (!letters) return;
        const uint64_t last =
            letters->size() == max_letters_per_poll ? letters->back().id : UINT64_MAX;
        std::set<uint64_t> earlier = std::exchange(opened_, {});
        opened_.insert(earlier.upper_bound(last), earlier.end());
        for (const Letter& letter : *letters) {
          opened_.insert(letter.id);
          if (!earlier.contains(letter.id)) open(letter);
        }
      });
}

}  // namespace troupe::cluster
