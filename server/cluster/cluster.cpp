#include "server/cluster/cluster.h"

#include "server/engine/log.h"
#include "server/world/serving.h"
#include "shared/wire/content_codec.h"

namespace troupe::cluster {
namespace {

constexpr int64_t acknowledgement_patience_ms = 2000;
constexpr Tick ticks_between_lone_polls = 5;
constexpr auto hint_kinds = std::to_array<const char*>(
    {"ban", "tokens", "account closed", "source renamed", "announcement"});
constexpr auto relay_kinds =
    std::to_array<const char*>({"message to character", "message to zone", "message to all"});

const char* kind_of(Hint hint) {
  return hint_kinds.at(static_cast<size_t>(hint));
}

}  // namespace

Cluster::Cluster(Engine& engine, Node self, ClusterView view)
    : engine_(engine),
      world_(engine.world()),
      self_(std::move(self)),
      roster_(self_.name, std::move(view)),
      mailbox_(world_, engine.batcher(), self_.name) {
  world_.sharing.has_peers = roster_.view().nodes.size() > 1;
  listen();
}

bool Cluster::follows_stored_pack(const std::string& name, const ClusterView& view) {
  return view.pack_hash != 0 && std::ranges::any_of(view.nodes, [&](const Node& node) {
           return node.name != name && node.silent_ms < lease_ms;
         });
}

void Cluster::listen() {
  using Mail = Mailbox::Mail;
  mailbox_.on("news", 0, [this](const Mail&) { beat_due_ms_ = 0; });
  mailbox_.on("content", 0, [this](const Mail&) { reread_pack(); });
  mailbox_.on("acknowledge", 0,
              [this](const Mail& mail) { after_rereading([mail] { mail.reply({}); }); });
  mailbox_.on(kind_of(Hint::ban), 1, [this](const Mail& mail) { reread_ban(mail.words[0]); });
  mailbox_.on(kind_of(Hint::tokens), 0, [this](const Mail&) { reread_tokens(); });
  mailbox_.on(kind_of(Hint::account_closed), 2, [this](const Mail& mail) {
    engine_.registrar().close_sessions(mail.words[0], mail.words[1]);
  });
  mailbox_.on(kind_of(Hint::source_renamed), 2, [this](const Mail& mail) {
    engine_.registrar().rename_effect_sources(mail.words[0], mail.words[1]);
  });
  mailbox_.on(kind_of(Hint::announcement), 1,
              [this](const Mail& mail) { announce_to_players(world_, mail.words[0]); });
  for (const Relay::To to : {Relay::To::character, Relay::To::zone, Relay::To::all}) {
    mailbox_.on(relay_kinds.at(static_cast<size_t>(to)), 3, [this, to](const Mail& mail) {
      deliver(world_, {to, mail.words[0], mail.words[1], mail.words[2]});
    });
  }
}

// Two nodes may change one thing at once. Each then reads what the database kept, and so do the
// rest.
void Cluster::tell(Hint hint, const std::vector<std::string>& words) {
  mailbox_.send("", kind_of(hint), words);
  if (hint == Hint::ban || hint == Hint::tokens) ++changes_told_;
  if (hint == Hint::ban) reread_ban(words.at(0));
  if (hint == Hint::tokens) reread_tokens();
}

template <class T>
void Cluster::reread(const std::function<Result<T>(Queries&)>& query,
                     const std::function<void(T)>& adopt) {
  ++rereading_;
  engine_.batcher().after_commit([=, this] {
    engine_.batcher().store().ask<T>(query, [=, this, told = changes_told_](Result<T> stored) {
      // What this node has changed meanwhile may be missing from it.
      if (stored && told == changes_told_) {
        adopt(std::move(*stored));
      } else {
        reread(query, adopt);
      }
      --rereading_;
    });
  });
}

void Cluster::reread_ban(const std::string& key) {
  reread<std::optional<Ban>>(
      [key](Queries& store) { return store.ban_of(key); },
      [this, key](const std::optional<Ban>& ban) { engine_.bans().adopt(key, ban); });
}

void Cluster::reread_tokens() {
  if (on_tokens_) reread<std::vector<StaffToken>>(&Queries::staff_tokens, on_tokens_);
}

void Cluster::reread_pack() {
  const auto read = [](Queries& store) {
    return store.shared_pack().map([](const std::string& compiled) {
      return decode_server_content({compiled.begin(), compiled.end()});
    });
  };
  reread<Result<Pack>>(read, [this](Result<Pack> pack) {
    if (!pack) {
      unreadable_pack_ = roster_.view().pack_hash;
      return log(Severity::error, "cannot take up the content of the other nodes: {}",
                 pack.error().message);
    }
    if (pack->whole_hash == engine_.latest_pack().whole_hash) return;
    log(Severity::info, "content reloaded by another node: {:016x}", pack->hash);
    engine_.switch_pack(std::move(*pack));
  });
}

void Cluster::share(const Pack& pack) {
  ++changes_told_;
  engine_.batcher().keep(SharedPack{pack.whole_hash, [content = pack.content] {
                                      const Bytes compiled = encode_content(*content);
                                      return std::string(compiled.begin(), compiled.end());
                                    }});
  mailbox_.send("", "content");
}

bool Cluster::prepare_for(const Content& next) {
  if (porter_.has_loans()) return false;
  zones_.prepare_for(next);
  return true;
}

void Cluster::after_rereading(const std::function<void()>& done) {
  if (rereading_ > 0) return after_ticks(1, [this, done] { after_rereading(done); });
  engine_.after_switch(done);
}

void Cluster::after_others(const std::function<void()>& done) {
  const auto missing = std::make_shared<size_t>(1);
  const auto count = [missing, done](const std::optional<Words>&) {
    if (--*missing == 0) done();
  };
  for (const Node& node : roster_.view().nodes) {
    if (node.name == self_.name || roster_.responsive(node.name) == nullptr) continue;
    ++*missing;
    mailbox_.ask(node.name, "acknowledge", {}, acknowledgement_patience_ms, count);
  }
  count(std::nullopt);
}

Result<> Cluster::drain() {
  if (!roster_.has_other_takers())
    return refuse(Error::expectation_failed, "There is no other node to take what {} serves.",
                  self_.name);
  if (std::exchange(self_.is_draining, true)) return {};
  log(Severity::info, "draining");
  has_news_for_others_ = true;
  beat_due_ms_ = 0;
  return {};
}

bool Cluster::is_drained() const {
  return zones_.held() == 0 && world_.present.size() == 0 && porter_.is_idle() &&
         zones_.is_settled();
}

void Cluster::count_load() {
  self_.players = static_cast<int64_t>(engine_.sessions().players());
  self_.instances = static_cast<int64_t>(world_.instances.size());
  roster_.note_own_load(self_.players, self_.instances, self_.is_draining);
}

void Cluster::beat() {
  is_beating_ = true;
  beat_due_ms_ = world_.now.steady_ms + beat_ms;
  engine_.batcher().store().call<ClusterView>(
      [self = self_](Directory& directory) { return directory.beat(self); },
      [this, has_news = std::exchange(has_news_for_others_, false)](Result<ClusterView> view) {
        is_beating_ = false;
        has_news_for_others_ |= has_news && !view;
        if (!view) return;
        if (has_news) mailbox_.send("", "news");
        take_view(std::move(*view));
      });
}

void Cluster::take_view(ClusterView view) {
  for (const Node& was : roster_.view().nodes) {
    if (std::ranges::find(view.nodes, was.name, &Node::name) == view.nodes.end())
      log(Severity::info, "the node {} has gone", was.name);
  }
  roster_.update(std::move(view));
  world_.sharing.has_peers = roster_.view().nodes.size() > 1;
  zones_.on_view();
  tell_clients();
  const uint64_t stored = roster_.view().pack_hash;
  if (rereading_ == 0 && stored != engine_.latest_pack().whole_hash && stored != unreadable_pack_)
    reread_pack();
}

void Cluster::tell_clients() {
  std::vector<std::string> others;
  for (const Node* node : roster_.takers()) {
    if (node->name != self_.name && others.size() < msg::max_other_nodes)
      others.push_back(node->address);
  }
  if (others == told_nodes_ || others.empty()) return;
  told_nodes_ = std::move(others);
  for (Session* session : engine_.sessions().in_order()) {
    if (!session->account.empty() && !session->closing) greet(*session);
  }
}

void Cluster::greet(Session& admitted) {
  if (admitted.follows_redirects && !told_nodes_.empty())
    admitted.outbox.send(msg::OtherNodes{told_nodes_});
}

void Cluster::begin_tick() {
  const int64_t now_ms = world_.now.steady_ms;
  if (!ticked_ms_) {
    if (!follows_stored_pack(self_.name, roster_.view()) &&
        roster_.view().pack_hash != engine_.pack().whole_hash)
      share(engine_.pack());
    tell_clients();
  }
  roster_.pass_time(now_ms - std::exchange(ticked_ms_, now_ms).value_or(now_ms));
  while (!later_.empty() && later_.begin()->first <= world_.tick)
    later_.extract(later_.begin()).mapped()();
}

void Cluster::end_tick() {
  count_load();
  for (const Lack& lack : std::exchange(world_.sharing.wanted, {}))
    lack.kind == Lack::Kind::account_chests ? chests_.want(lack.key) : zones_.want(lack);
  for (const auto& [to, key, topic, data] : std::exchange(world_.sharing.relays, {}))
    mailbox_.send("", relay_kinds.at(static_cast<size_t>(to)), {key, topic, data});
  zones_.end_tick(self_.is_draining);
  const bool awaits_content = engine_.latest_pack().whole_hash != engine_.pack().whole_hash;
  porter_.end_tick(!awaits_content && !engine_.is_stopping());
  chests_.end_tick();
  // A lone node gets no letter but a newcomer's first.
  if (world_.sharing.has_peers || world_.tick % ticks_between_lone_polls == 0) mailbox_.poll();
  // Others' commits reach the streams too.
  if (world_.sharing.has_peers) engine_.batcher().store().wake_watcher();
  if (!is_beating_ && world_.now.steady_ms >= beat_due_ms_ && !engine_.batcher().progress().failure)
    beat();
}

}  // namespace troupe::cluster
