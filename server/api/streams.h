// Responses that follow the database. Each is read from it a piece at a time, on the thread of the
// queries, when its reader has taken the piece before. So a stream holds one piece however slow its
// reader is, shows nothing that is not on disk, and needs nothing of the tick.
#pragma once

#include "server/api/http.h"
#include "server/store/store_queue.h"

namespace troupe::api {

class Streams {
 public:
  using Piece = http::Stream::Piece;
  // Gives nothing if it must wait for a commit, and an empty piece if it has only more to read.
  using Source = std::function<std::optional<Piece>(Queries&)>;

  explicit Streams(StoreQueue& store);

  // From any thread. Gives `rate_limited` if too many are open.
  Result<std::shared_ptr<http::Stream>> open(Source source, std::string filler);

 private:
  struct Flow;
  class Handle;
  struct Open {
    std::mutex mutex;
    std::vector<std::weak_ptr<Flow>> flows;
  };

  StoreQueue& store_;
  std::shared_ptr<Open> open_ = std::make_shared<Open>();  // the store's thread may outlive this
};

}  // namespace troupe::api
