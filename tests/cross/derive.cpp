// Prints what the library makes of the vectors and of seeded states, for comparing compilers.
//
//   cross_input | cat - VECTORS.json... | cross_derive COUNT       a digest for each seed
//   cross_input | cross_derive --show SEED                         what one digest covers
#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <string>

#include "shared/core/hash.h"
#include "shared/frames/character_record.h"
#include "shared/frames/state_hash.h"
#include "shared/presence/movement.h"
#include "shared/text/look_json.h"
#include "shared/text/state_json.h"
#include "shared/wire/content_codec.h"
#include "tests/vectors/random_state.h"

namespace troupe::test {
namespace {

using Json = nlohmann::ordered_json;

constexpr int steps = 8;

[[noreturn]] void fail(const std::string& why) {
  fmt::print(stderr, "cross_derive: {}\n", why);
  std::exit(1);
}

std::istringstream read_input() {
  std::string text;
  for (int letter = std::getchar(); letter != EOF; letter = std::getchar()) {
    text.push_back(static_cast<char>(letter));
  }
  return std::istringstream(text);
}

Pack read_pack(std::istream& input) {
  size_t size = 0;
  (input >> size).ignore();
  std::string compiled(size, '\0');
  input.read(compiled.data(), static_cast<std::streamsize>(size));
  Result<Pack> pack = decode_content(Bytes(compiled.begin(), compiled.end()));
  if (!pack) fail(pack.error().message);
  return *pack;
}

void print_vector(const Content& content, const Json& vector) {
  const Result<PublicState> state = state_from_json(content, vector["state"]);
  if (!state) fail(state.error().message);
  const Json look = look_json(content, *state, vector["tick"].get<Tick>());
  if (look["appearance"] != vector["appearance"] || look["activity"] != vector["activity"]) {
    fail(fmt::format("the vector {} gives {}", vector["about"].dump(), look.dump()));
  }
  fmt::print("vector {}\n", look.dump());
}

// The state after some ticks of steering from a place in a zone, walls and water included.
PublicState steered(const Content& content, PublicState state, Random& random) {
  const ZoneDef& zone = pick(content.zones, random);
  state.motion.position = zone.spawn;
  state.motion.position.x =
      random.between(zone.bounds.min_x * tile_mm, zone.bounds.max_x * tile_mm - 1);
  state.motion.position.z =
      random.between(zone.bounds.min_z * tile_mm, zone.bounds.max_z * tile_mm - 1);
  Intent intent{.speed_mm_s = full_speed};
  intent.heading = random_angle(random);
  intent.facing = random_angle(random);
  intent.gait = static_cast<Gait>(random.below(3));
  for (int step = 0; step < steps; ++step) {
    steer(content.rules, zone, intent, {}, state.motion, state.pose);
  }
  return state;
}

// Its look, its hash, its bits on the wire, and its hash after a walk and after reading those bits.
std::string describe_seed(const Content& content, uint64_t seed) {
  Random random(seed);
  // Every other tick is past 32 bits, where a narrow `long` or `size_t` would show.
  const Tick tick = static_cast<Tick>(random.next() >> (seed % 2 == 0 ? 44 : 24));
  const PublicState state = random_state(content, tick, random);
  const PublicState moved = steered(content, state, random);

  BitWriter writer;
  write_character(content, tick, PublicState{}, state, {}, writer);
  BitReader reader(writer.bytes());
  PublicState received{.entity = state.entity};
  apply_record(read_character(content, tick, received, 0, 0, reader), received);
  if (!reader.ok()) fail(fmt::format("seed {} does not read back: {}", seed, reader.problem()));

  return fmt::format("{}\nhash {:016x}\nwire {:016x}\nreceived {:016x}\nmoved {:016x}\n",
                     look_json(content, state, tick).dump(), hash_of(state),
                     Fnv1a().bytes(writer.bytes()).value(), hash_of(received), hash_of(moved));
}

void run(std::span<char*> arguments) {
  const bool show = arguments.size() == 2 && std::string_view(arguments[0]) == "--show";
  if (arguments.size() != 1 && !show) fail("usage: cross_derive COUNT | --show SEED");
  const uint64_t number = std::strtoull(arguments.back(), nullptr, 10);
  std::istringstream input = read_input();
  const Pack pack = read_pack(input);
  const Content& content = *pack.content;
  if (show) {
    fmt::print("{}", describe_seed(content, number));
    return;
  }
  while (!(input >> std::ws).eof()) {
    Json vectors;
    input >> vectors;
    for (const Json& vector : vectors) print_vector(content, vector);
  }
  for (uint64_t seed = 0; seed < number; ++seed) {
    fmt::print("seed {} {:016x}\n", seed, Fnv1a().text(describe_seed(content, seed)).value());
  }
}

}  // namespace
}  // namespace troupe::test

// NOLINTNEXTLINE(bugprone-exception-escape): malformed vectors should end the program.
int main(int argc, char** argv) {
  troupe::test::run(std::span(argv, argc).subspan(1));
  return std::fflush(stdout) == 0 ? 0 : 1;
}
