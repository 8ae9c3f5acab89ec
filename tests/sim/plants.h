#pragma once

#include <memory>

#include "server/engine/sessions.h"
#include "tests/sim/simulator.h"

// The planted bugs. They act from outside, so the production code has no hook for them.
namespace troupe::sim {

// Passes everything on to the disk, unless the plant is a bug of the store.
std::unique_ptr<Writer> planted_writer(Plant plant, Writer& disk);

// The same store, unless the plant is a bug of its fence.
std::unique_ptr<Store> planted_store(Plant plant, std::unique_ptr<Store> store);

// The same pack, unless the plant is a rule that the server gets wrong. The model keeps the true
// one.
Pack planted_pack(Plant plant, const Pack& pack);

// As if a character's state had room for one event a tick.
void keep_only_last_events(World& world);

// As if a redirect did not wait for the commit that hands its character over.
void hurry_redirects(Sessions& sessions);

}  // namespace troupe::sim
