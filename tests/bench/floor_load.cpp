// The clients of bench_floor. They keep the rhythm of `troupe-bots load`, and report as it does.
#include <chrono>
#include <cstdio>
#include <thread>

#include "shared/core/units.h"
#include "shared/net/descriptors.h"
#include "shared/net/stream.h"

namespace troupe {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t passes_per_tick = 5;
// Shares no factor with the usual counts, so that inputs are scattered over the clients.
constexpr size_t sender_stride = 7919;

struct Clients {
  std::unique_ptr<StreamLoop> loop = make_stream_loop();
  std::vector<std::unique_ptr<Stream>> streams;
  size_t inputs_per_tick = 0;
  Bytes input;
  size_t sent = 0;
  uint64_t bytes = 0;
  uint64_t reads = 0;

  Result<> play(size_t seconds) {
    sent = bytes = reads = 0;
    Clock::time_point due = Clock::now();
    for (size_t pass = 1; pass <= seconds * ticks_per_second * passes_per_tick; ++pass) {
      loop->wait(0);
      for (const auto& stream : streams) {
        const size_t size = stream->take_received().size();
        bytes += size;
        reads += size > 0 ? 1 : 0;
      }
      for (; sent < pass * inputs_per_tick / passes_per_tick; ++sent)
        TROUPE_TRY(streams[sent * sender_stride % streams.size()]->send(input));
      due += std::chrono::milliseconds(tick_ms / passes_per_tick);
      std::this_thread::sleep_until(due);
    }
    return {};
  }
};

Result<> run(char** argv) {
  const size_t count = std::stoul(argv[2]);
  const size_t seconds = std::stoul(argv[6]);
  Clients clients{.inputs_per_tick = std::stoul(argv[3]), .input = Bytes(std::stoul(argv[4]))};
  while (clients.streams.size() < count) {
    Result<std::unique_ptr<Stream>> stream = clients.loop->connect(argv[1], {});
    TROUPE_TRY(stream);
    clients.streams.push_back(std::move(*stream));
    clients.loop->wait(0);
  }
  TROUPE_TRY(clients.play(std::stoul(argv[5])));
  fmt::print(stderr, "measuring\n");
  TROUPE_TRY(clients.play(seconds));
  const auto rate = [&](uint64_t total) {
    return static_cast<double>(total) / static_cast<double>(count * seconds);
  };
  fmt::print(R"({{"connected":{},"ticks_per_second":{},"bytes_per_client_second":{},)"
             R"("packets_per_client_second":{}}})"
             "\n",
             count, ticks_per_second, rate(clients.bytes), rate(clients.reads));
  std::fflush(stdout);
  return {};
}

}  // namespace
}  // namespace troupe

int main(int argc, char** argv) {
  if (argc != 7) {
    fmt::print(stderr,
               "usage: bench_floor_load HOST:PORT CLIENTS INPUTS_PER_TICK BYTES_PER_INPUT "
               "WARM_UP_S SECONDS\n");
    return 2;
  }
  troupe::raise_descriptor_limit();
  const troupe::Result<> ran = troupe::run(argv);
  if (!ran) fmt::print(stderr, "{}\n", ran.error().message);
  return ran ? 0 : 1;
}
