// Lists those in view, through the C++ libraries.

#include <iostream>

#include "client_stub/connection/connection.h"

int main(int argc, char** argv) {
  const std::unique_ptr<troupe::StreamLoop> loop = troupe::make_stream_loop();
  troupe::Result<troupe::Connection> connection =
      troupe::Connection::open(*loop, {.address = argc > 1 ? argv[1] : "127.0.0.1:7450",
                                       .client = {.guest_secret = "the secret of the who example",
                                                  .name = "Who",
                                                  .create = troupe::Creation{}}});
  if (!connection) {
    std::cerr << connection.error().message << '\n';
    return 1;
  }
  const troupe::Client& client = connection->client();
  while (client.status() != troupe::ClientStatus::playing) {
    if (const auto why = client.join_refusal() ? client.join_refusal() : connection->failure()) {
      std::cerr << why->message << '\n';
      return 1;
    }
    loop->wait(connection->idle_ms());
    connection->service();
  }
  for (const troupe::PublicState* state : client.replica().characters()) {
    std::cout << state->name << '\n';
  }
}
