#include "server/rehearsal/rehearsal.h"

#include <chrono>
#include <utility>

#include "server/rehearsal/stage.h"
#include "server/scripts/bridge.h"
#include "shared/text/answers_json.h"
#include "shared/text/look_json.h"

namespace troupe {

std::string_view testing_prelude();

namespace {

using json_field::Field;
using lua::Json;

constexpr Milli max_wait_seconds = Milli{24} * 3600;
constexpr size_t max_log_lines = 200;

Creation creation_in(const Field& options) {
  options.allow_only({"template", "account", "stats", "skills", "choices"});
  Creation creation{.template_key = options["template"].text()};
  for (const auto& [name, amounts] :
       {std::pair("stats", &creation.stats), std::pair("skills", &creation.skills)}) {
    for (const std::string& key : options[name].keys(max_table_rows))
      (*amounts)[key] = options[name][key].milli(0, max_amount);
  }
  for (const std::string& key : options["choices"].keys(max_choices))
    creation.choices[key] = options["choices"][key].text();
  return creation;
}

// What a test asks for. It has the functions of scripts too, each in a transaction of its own.
class Director final : public lua::Host {
 public:
  Director(Stage& stage, lua::Program& program, const std::string& file,
           std::vector<std::string>& errors)
      : stage_(stage), program_(program), file_(file), errors_(errors) {}

  Result<lua::Value> invoke(std::string_view function, const Json& arguments) override {
    if (function == "run") return run(arguments);
    if (!function.starts_with("test.")) {
      Transaction reading(stage_.engine().world(), {});
      return Bridge(reading, program_, file_, "").invoke(function, arguments);
    }
    fault_.clear();
    const Field given(&arguments[0], std::string(function.substr(function.find('.') + 1)), fault_);
    Result<Json> result = direct(function, given);
    if (!fault_.empty()) return Refused(Refusal{Error::script_error, fault_});
    return std::move(result).map([](Json json) { return lua::Value{std::move(json)}; });
  }

 private:
  // Inside a tick, as over HTTP.
  Result<lua::Value> run(const Json& arguments) {
    Result<lua::Value> result;
    stage_.engine().post([&](Engine& engine) {
      Transaction transaction(engine.world(), {"api", "test"});
      result = Bridge(transaction, program_, file_, "").invoke("run", arguments);
      if (!result) return;
      if (const Result<> committed = transaction.commit(); !committed)
        result = Refused(committed.error());
    });
    stage_.tick();
    stage_.tick();
    return result;
  }

  Result<Json> direct(std::string_view function, const Field& given) {
    const auto nothing = [](auto&&... /*ignored*/) { return Json(); };
    if (function == "test.errors") return Json(std::exchange(errors_, {}));
    if (function == "test.restart") return stage_.restart().map(nothing);
    if (function == "test.wait") {
      for (Tick left = given["seconds"].required().milli(0, max_wait_seconds * milli_one) / tick_ms;
           left > 0; --left)
        stage_.tick();
      return Json();
    }
    const std::string name = given["name"].required().text();
    if (function == "test.join")
      return stage_.join(name, given["options"]["account"].text(), creation_in(given["options"]))
          .map(nothing);
    if (function == "test.leave") return stage_.leave(name).map(nothing);
    if (function == "test.does") {
      return stage_.perform(name, given["line"].required().text()).map([](const Reply& reply) {
        return reply.item ? Json{{"id", std::to_string(reply.item.value)}}
                          : payload_or_null(reply.result);
      });
    }
    return stage_.find(name).map([&](Stage::Actor* actor) {
      return function == "test.sees" ? sees(*actor, given["other"].required().text())
                                     : take_messages(*actor, given["topic"].text());
    });
  }

  Json sees(const Stage::Actor& actor, const std::string& other) {
    const Replica& replica = actor.client.replica();
    const Character* meant =
        other.starts_with('#') ? find_by_handle(stage_.engine().world(), other) : nullptr;
    const PublicState* state = meant != nullptr && meant->presence
                                   ? replica.find(meant->presence->state.entity)
                                   : replica.find(other);
    return state != nullptr ? look_json(*replica.content(), *state, replica.tick()) : Json();
  }

  static Json take_messages(Stage::Actor& actor, const std::string& topic) {
    Json messages = Json::array();
    std::erase_if(actor.notices, [&](const Notice& notice) {
      if (notice.kind != "message" || (!topic.empty() && notice.topic != topic)) return false;
      messages.push_back({{"topic", notice.topic}, {"data", payload_or_null(notice.data)}});
      return true;
    });
    return messages;
  }

  Stage& stage_;
  lua::Program& program_;
  const std::string& file_;
  std::vector<std::string>& errors_;
  std::string fault_;
};

void note_failure(const lua::Failure& failure, TestResult& result) {
  const auto& [why, place] = failure;
  result.file = place.file;
  result.line = place.line;
  result.failure = why.code == Error::script_error
                       ? why.message
                       : fmt::format("{}: {}", name_of(why.code), why.message);
}

void keep_line(std::string line, TestResult& result) {
  if (result.log.size() == max_log_lines) result.log.erase(result.log.begin());
  result.log.push_back(std::move(line));
}

void run_test(const Pack& pack, uint64_t seed, lua::Program& program, const lua::Handler& test,
              TestResult& result) {
  std::vector<std::string> errors;
  const auto stage = Stage::open(pack, seed, [&](bool is_error, const std::string& line) {
    if (is_error && errors.size() < max_log_lines) errors.push_back(line);
    keep_line(line, result);
  });
  if (!stage) return note_failure({stage.error(), test.place}, result);
  Director director(**stage, program, test.place.file, errors);
  if (const auto ran = program.call(test, {}, director); !ran)
    return note_failure(ran.error(), result);
  if (const Result<> sound = (*stage)->check(); !sound)
    return note_failure({sound.error(), test.place}, result);
  // Nobody else hears of a mistake in a timer, or in a hook that cannot refuse.
  if (!errors.empty()) result.failure = "a script failed: " + errors.front();
}

}  // namespace

void rehearse(const Pack& pack, std::span<const ScriptFile> tests, const TestChoice& choice,
              const std::function<void(const TestResult&)>& report) {
  TestResult result;
  const auto print = [&](const lua::Place& place, std::string_view text) {
    keep_line(fmt::format("{}:{}: {}", place.file, place.line, text), result);
  };
  const auto program = lua::Program::load(tests, {"tests/", testing_prelude(), print});
  if (!program) {
    note_failure(program.error(), result);
    return report(result);
  }
  for (const lua::Handler& test : (*program)->handlers()) {
    if (test.name.find(choice.filter) == std::string::npos &&
        test.place.file.find(choice.filter) == std::string::npos)
      continue;
    result = {test.name, test.place.file, test.place.line};
    const auto began = std::chrono::steady_clock::now();
    run_test(pack, choice.seed, **program, test, result);
    result.time_us = std::chrono::duration_cast<std::chrono::microseconds>(
                         std::chrono::steady_clock::now() - began)
                         .count();
    report(result);
  }
}

}  // namespace troupe
