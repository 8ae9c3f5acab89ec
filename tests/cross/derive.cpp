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
#include "tests/cross/random_status.h"
#include "tests/cross/rules.h"

namespace troupe::test {
namespace {

using Json = nlohmann::ordered_json;

constexpr int steps = 8;
constexpr int formulas_per_seed = 4;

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
PublicState steered(const Content& content, PublicState state, const Pace& pace, Random& random) {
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
    steer(content.rules, zone, intent, pace, state.motion, state.pose);
  }
  return state;
}

// Half are past 32 bits, where a narrow `long` or `size_t` would show.
Tick random_tick(Random& random) {
  const int shift = random.one_in(2) ? 44 : 24;
  return static_cast<Tick>(random.next() >> shift);
}

// Its look, its hash, its bits on the wire, and its hash after a walk and after reading those bits.
std::string describe_state(const Content& content, uint64_t seed, Random& random) {
  const Tick tick = random_tick(random);
  const PublicState state = random_state(content, tick, random);
  const PublicState moved = steered(content, state, {}, random);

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

// A character of version 2 enters, and is then hit, changes its status and walks at its own speed.
std::string describe_status(const Content& content, uint64_t seed, Random& random) {
  const Tick tick = random_tick(random);
  PublicState sent = random_state(content, tick, random);
  PublicState before;
  PublicState received{.entity = sent.entity};
  std::vector<ActionEvent> events;
  std::string text;
  for (int record = 0; record < 2; ++record) {
    sent.status = random_status(content, sent.figure, random);
    BitWriter writer;
    write_character(content, tick, before, sent, events, writer);
    BitReader reader(writer.bytes());
    const CharacterUpdate update = read_character(content, tick, received, 0, 1, reader);
    apply_record(update, received);
    if (!reader.ok() || received.status != sent.status || update.events != events) {
      fail(fmt::format("the status of seed {} does not read back: {}", seed, reader.problem()));
    }
    text += fmt::format("hash {:016x}\nwire {:016x}\n", hash_of(received),
                        Fnv1a().bytes(writer.bytes()).value());
    before = sent;
    events = {random_hit(++sent.event_seq, tick, random)};
  }
  const Pace pace{.speed_percent = random.below(4 * usual_speed_percent)};
  const FrameHead head{.tick = tick, .self = sent.entity, .speed_percent = pace.speed_percent};
  const uint32_t moved = view_hash(head, hash_of(steered(content, sent, pace, random)));
  return fmt::format("{}{}\nmoved {:08x}\n", text, look_json(content, received, tick).dump(),
                     moved);
}

// The dearer parts take turns, which keeps 100,000 seeds quick.
std::string describe_seed(const Content& village, const Content& keep, uint64_t seed) {
  Random random(seed);
  std::string text = describe_state(village, seed, random);
  for (int formula = 0; formula < formulas_per_seed; ++formula) text += describe_formula(random);
  if (seed % 4 == 1) text += describe_status(keep, seed, random);
  if (seed % 16 == 0) text += describe_sheet(keep, random);
  return text;
}

void run(std::span<char*> arguments) {
  const bool show = arguments.size() == 2 && std::string_view(arguments[0]) == "--show";
  if (arguments.size() != 1 && !show) fail("usage: cross_derive COUNT | --show SEED");
  const uint64_t number = std::strtoull(arguments.back(), nullptr, 10);
  std::istringstream input = read_input();
  const Pack pack = read_pack(input);
  const Pack keep = read_pack(input);
  const Content& content = *pack.content;
  if (show) {
    fmt::print("{}", describe_seed(content, *keep.content, number));
    return;
  }
  while (!(input >> std::ws).eof()) {
    Json vectors;
    input >> vectors;
    for (const Json& vector : vectors) print_vector(content, vector);
  }
  for (uint64_t seed = 0; seed < number; ++seed) {
    const std::string text = describe_seed(content, *keep.content, seed);
    fmt::print("seed {} {:016x}\n", seed, Fnv1a().text(text).value());
  }
}

}  // namespace
}  // namespace troupe::test

// NOLINTNEXTLINE(bugprone-exception-escape): malformed vectors should end the program.
int main(int argc, char** argv) {
  troupe::test::run(std::span(argv, argc).subspan(1));
  return std::fflush(stdout) == 0 ? 0 : 1;
}
