#include "server/api/streams.h"

#include <utility>

namespace troupe::api {
namespace {

// Each takes one of the admin port's connections, and a query for each commit.
constexpr size_t max_streams = 64;

}  // namespace

struct Streams::Flow {
  Source source;
  std::mutex mutex;
  http::Stream::Sink sink;  // while a piece is wanted

  // Gives whether it has more to read at once.
  bool advance(Queries& store) {
    if (const std::lock_guard lock(mutex); !sink) return false;
    std::optional<Piece> piece = source(store);
    if (!piece) return false;
    if (piece->text.empty() && piece->next == Piece::Next::more) return true;
    // Under the lock, so that the handle's end waits for it.
    const std::lock_guard lock(mutex);
    if (sink) std::exchange(sink, nullptr)(std::move(*piece));
    return false;
  }
};

class Streams::Handle final : public http::Stream {
 public:
  Handle(StoreQueue& store, std::shared_ptr<Flow> flow, std::string filler)
      : store_(store), flow_(std::move(flow)), filler_(std::move(filler)) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() override { set(nullptr); }

  void pull(Sink sink) override {
    set(std::move(sink));
    store_.wake_watcher();
  }
  std::string_view filler() const override { return filler_; }

 private:
  void set(Sink sink) {
    const std::lock_guard lock(flow_->mutex);
    flow_->sink = std::move(sink);
  }

  StoreQueue& store_;
  std::shared_ptr<Flow> flow_;
  std::string filler_;
};

Streams::Streams(StoreQueue& store) : store_(store) {}

Result<std::shared_ptr<http::Stream>> Streams::open(Source source, std::string filler) {
  // Not before, so that a server which nobody follows never wakes the thread.
  store_.watch([&store = store_, open = open_](Queries& queries) {
    std::unique_lock lock(open->mutex);
    const std::vector<std::weak_ptr<Flow>> flows = open->flows;
    lock.unlock();
    for (const std::weak_ptr<Flow>& weak : flows) {
      if (const std::shared_ptr<Flow> flow = weak.lock(); flow && flow->advance(queries))
        store.wake_watcher();
    }
  });
  const std::lock_guard lock(open_->mutex);
  std::erase_if(open_->flows, [](const auto& flow) { return flow.expired(); });
  if (open_->flows.size() >= max_streams)
    return refuse(Error::rate_limited, "The limit of {} streams are open. Try again.", max_streams);
  auto flow = std::make_shared<Flow>();
  flow->source = std::move(source);
  open_->flows.push_back(flow);
  return std::make_shared<Handle>(store_, std::move(flow), std::move(filler));
}

}  // namespace troupe::api
