#include "tests/sim/air.h"

namespace troupe::sim {

Airway::Airway(Run& run, const int32_t& max_lag_ms, const bool& is_calm, uint16_t port)
    : run_(run),
      max_lag_ms_(max_lag_ms),
      is_calm_(is_calm),
      port_(port),
      loss_percent_(run.pick(std::array{0, 0, 2, 5, 10, 30, 60, 100})) {}

void Airway::send(To to, Datagram datagram) {
  Way& way = ways_.at(static_cast<size_t>(to));
  Random& random = run_.random;
  run_.trace_bytes(datagram.bytes);
  if (loss_percent_ == 100 || run_.now_ms < way.dark_until_ms) return;
  const auto post = [&](Datagram posted, int32_t most_ms) {
    way.in_flight.emplace(run_.now_ms + random.between(0, most_ms), std::move(posted));
  };
  if (is_calm_) return post(std::move(datagram), 0);
  if (loss_percent_ > 0 && random.one_in(80)) {
    run_.count("datagram: bursts");
    way.burst_left = random.between(2, 12);
  }
  if (way.burst_left-- > 0 || random.below(100) < loss_percent_)
    return run_.count("datagram: lost");
  if (random.one_in(20)) {
    run_.count("datagram: repeated");
    post(datagram, 2000);
  }
  if (random.one_in(40)) {
    run_.count("datagram: damaged");
    Datagram damaged = datagram;
    damaged.bytes.at(random.below(damaged.bytes.size())) ^=
        static_cast<uint8_t>(1 << random.below(8));
    post(std::move(damaged), 0);
  }
  post(std::move(datagram), max_lag_ms_);
}

std::optional<Airway::Datagram> Airway::receive(To to) {
  auto& in_flight = ways_.at(static_cast<size_t>(to)).in_flight;
  while (!in_flight.empty() && in_flight.begin()->first <= run_.now_ms) {
    Datagram datagram = std::move(in_flight.extract(in_flight.begin()).mapped());
    if (to == To::server || datagram.port == port_) return datagram;
  }
  return std::nullopt;
}

std::shared_ptr<Airway> Air::open() {
  return airways_.emplace_back(std::make_shared<Airway>(run_, max_lag_ms_, is_calm_, ++last_port_));
}

Airway* Air::any_airway() {
  return airways_.empty() ? nullptr : run_.pick(airways_).get();
}

void Air::change_a_port() {
  if (Airway* airway = any_airway()) airway->change_port(++last_port_);
}

void Air::receive(const Receiver& receiver) {
  std::erase_if(airways_, [](const auto& airway) { return airway.use_count() == 1; });
  for (const std::shared_ptr<Airway>& airway : airways_) {
    while (std::optional<Airway::Datagram> datagram = airway->receive(Airway::To::server)) {
      // As someone on the way could, with a victim's address.
      const bool is_forged = !is_calm_ && run_.random.one_in(60);
      if (is_forged) run_.count("datagram: from a forged address");
      const uint16_t port = is_forged ? ++last_port_ : datagram->port;
      Address& address = addresses_[port];
      if (!is_forged) address.airway = airway;
      address.unanswered_bytes += std::ssize(datagram->bytes);
      address.is_forged = is_forged;
      receiver({.port = port}, datagram->bytes);
    }
  }
}

void Air::send(const DatagramPath& to, std::span<const uint8_t> bytes) {
  const auto known = addresses_.find(to.port);
  if (known == addresses_.end())
    return run_.fail("challenge", "a datagram went to an address that had sent none");
  Address& address = known->second;
  address.unanswered_bytes -= std::ssize(bytes);
  if (address.is_forged && address.unanswered_bytes < 0)
    run_.fail("challenge", "an address that answered nothing was sent more than it had sent");
  if (const std::shared_ptr<Airway> airway = address.airway.lock())
    airway->send(Airway::To::client, {{bytes.begin(), bytes.end()}, to.port});
}

}  // namespace troupe::sim
