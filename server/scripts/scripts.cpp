#include "server/scripts/scripts.h"

#include <chrono>
#include <utility>

#include "server/scripts/bridge.h"
#include "server/scripts/views.h"
#include "shared/text/answers_json.h"

namespace troupe {
namespace {

constexpr int max_hook_depth = 8;
constexpr int64_t steps_per_tick = 2 * lua::steps_per_call;
// A player's command cannot wait for the next tick, so a small one still runs in a spent one.
constexpr int64_t lean_steps = 50'000;
constexpr size_t max_error_lines = 256;
constexpr std::string_view failed_at = "The game's script failed at ";
constexpr auto handler_kinds = std::to_array<std::string_view>({"on", "command", "timer"});

lua::Value payload_value(const std::string& json) {
  return {json.empty() ? lua::Json::object() : payload_or_null(json)};
}

Result<> take_answer(const lua::Json& answer, Occurrence& occurrence) {
  if (answer.is_null() || answer == false) return {};
  if (occurrence.kind == Happening::blow) {
    if (!answer.is_number() || answer.get<double>() < 0 || answer.get<double>() > INT32_MAX)
      return refuse(Error::script_error,
                    "a blow's hook must return nothing, or a number from 0 to {}", INT32_MAX);
    occurrence.amount = static_cast<int32_t>(answer.get<double>());
  } else if (occurrence.kind == Happening::enter) {
    if (!answer.is_string())
      return refuse(Error::script_error,
                    "an enter's hook must return nothing, or an instance's name");
    occurrence.instance = answer.get<std::string>();
  }
  return {};
}

}  // namespace

struct Scripts::Invocation {
  size_t handler = 0;
  const Character* character = nullptr;
  std::string zone;  // an address
  std::vector<lua::Value> arguments;
  std::function<Result<>(const lua::Json&)> take_result;
  // Nobody is told how it ends, so any refusal that it passes on counts as its mistake.
  bool is_unheard = false;
  bool may_refuse = true;  // by troupe.refuse
};

Scripts::Scripts(World& world, ScriptLog log) : world_(world), log_(std::move(log)) {}

Scripts::~Scripts() {
  detach();
}

void Scripts::detach() {
  world_.hooks = nullptr;
  world_.hooked = 0;
}

void Scripts::load() {
  const std::vector<ScriptFile>& files = world_.content->scripts;
  const auto print = [this](const lua::Place& place, std::string_view text) {
    log_(false, fmt::format("{}:{}: {}", place.file, place.line, text));
  };
  if (files.empty()) {
    program_.reset();
  } else if (auto loaded = lua::Program::load(files, {.log = print})) {
    program_ = std::move(*loaded);
  } else {
    // They loaded when the pack was checked, so only a machine that is far too busy gets here.
    const auto& [why, place] = loaded.error();
    log_(true, fmt::format("{}:{}: {}; the scripts stay as they were", place.file, place.line,
                           why.message));
  }
  handlers_.clear();
  hooks_ = {};
  commands_.clear();
  timers_.clear();
  if (!program_) return;
  world_.hooks = this;
  steps_before_tick_ = program_->steps_taken();
  for (const auto& [kind, name, place] : program_->handlers()) {
    if (kind == lua::Handler::Kind::on) {
      const auto happening =
          std::find(happening_names.begin(), happening_names.end(), name) - happening_names.begin();
      hooks_.at(happening).push_back(handlers_.size());
      world_.hooked |= 1U << happening;
    } else {
      (kind == lua::Handler::Kind::command ? commands_ : timers_)[name] = handlers_.size();
    }
    handlers_.push_back(
        {handler_kinds.at(static_cast<size_t>(kind)), name, place.file, place.line});
  }
}

void Scripts::begin_tick() {
  if (!program_) return;
  if (!has_time()) ++totals_.ticks_over_budget;
  steps_before_tick_ = program_->steps_taken();
}

bool Scripts::has_time() const {
  return program_->steps_taken() - steps_before_tick_ < steps_per_tick;
}

void Scripts::report(const Invocation& invocation, const std::string& file, uint32_t line,
                     const std::string& message) {
  HandlerCounts& handler = handlers_[invocation.handler];
  ++handler.errors;
  ++totals_.errors;
  auto& by_line = totals_.by_line;
  if (by_line.size() >= max_error_lines && !by_line.contains({file, line})) {
    by_line.erase(std::min_element(
        by_line.begin(), by_line.end(),
        [](const auto& a, const auto& b) { return a.second.at_ms < b.second.at_ms; }));
  }
  ScriptError& error = by_line[{file, line}];
  const std::string during = fmt::format(
      "the {} {}, for {}", handler.kind == "on" ? "hook on" : handler.kind, handler.name,
      invocation.character != nullptr ? invocation.character->handle() : invocation.zone);
  // A player can repeat one mistake as fast as it can send.
  const bool is_news = error.during != during || error.message != message ||
                       world_.tick - error.logged_tick >= ticks_per_second;
  error = {file,
           line,
           message,
           during,
           world_.now.wall_ms,
           error.count + 1,
           is_news ? world_.tick : error.logged_tick};
  if (is_news) log_(true, fmt::format("{}:{}: {} (in {})", file, line, message, during));
}

Result<> Scripts::invoke(Transaction& transaction, Invocation& invocation) {
  const lua::Handler& handler = program_->handlers()[invocation.handler];
  const Transaction::Savepoint savepoint = transaction.save();
  const auto began = std::chrono::steady_clock::now();
  if (depth_ == 0) reported_.clear();
  HandlerCounts& counts = handlers_[invocation.handler];
  // What nobody can ask for again gets its whole budget in any tick, unless it has just wasted one.
  const bool is_suspect = counts.overran_tick == world_.tick;
  if (depth_ == 0) is_rationed_ = !is_suspect && !invocation.is_unheard && !has_time();
  Bridge bridge(transaction, *program_, handler.place.file, invocation.zone);
  std::optional<lua::Failure> failure;
  if (depth_ == max_hook_depth) {
    failure = {{Error::script_error,
                fmt::format("hooks have raised hooks more than {} deep", max_hook_depth)},
               program_->place()};
  } else {
    ++depth_;
    const auto result =
        program_->call(handler, invocation.arguments, bridge,
                       is_suspect || is_rationed_ ? lean_steps : lua::steps_per_call);
    --depth_;
    if (!result) {
      failure = result.error();
    } else if (const Result<> taken = invocation.take_result(*result).and_then(
                   [&] { return transaction.check_ids(); });
               !taken) {
      failure = {taken.error(), handler.place};
    }
  }
  const int64_t took_ns =
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - began).count();
  ++counts.calls;
  counts.time_ns += took_ns;
  ++totals_.calls;
  if (depth_ == 0) totals_.time_ns += took_ns;
  if (!failure) return {};

  transaction.roll_back_to(savepoint);
  if (program_->is_out_of_steps()) {
    if (is_rationed_) return refuse(Error::rate_limited, "The game's scripts are busy. Try again.");
    counts.overran_tick = world_.tick;
  }
  // It is no mistake, and the whole transaction will run again.
  if (world_.sharing.lack) return Refused(std::move(failure->why));
  return settle(invocation, std::move(*failure), bridge.last_malformed_op());
}

Result<> Scripts::settle(const Invocation& invocation, lua::Failure failure,
                         const std::optional<Refusal>& malformed_op) {
  auto& [why, place] = failure;
  const bool is_mistake = why.code == Error::script_error;
  if (why.code == Error::refused && invocation.may_refuse) return Refused(std::move(why));
  // Players' arguments flow into ops, so a malformed op is theirs to hear of, and the author's too.
  const bool is_reported = is_mistake || invocation.is_unheard || why == malformed_op;
  const bool is_new =
      reported_.empty() || !(why.message == reported_ || why.message.starts_with(failed_at));
  if (is_reported && is_new) {
    report(invocation, place.file, place.line,
           is_mistake ? why.message : fmt::format("{}: {}", name_of(why.code), why.message));
    reported_ = why.message;
  }
  if (invocation.is_unheard) return {};
  // The message may hold what only the server is to know.
  if (is_mistake && !why.message.starts_with(failed_at))
    why.message =
        fmt::format("{}{}:{}. The server's log says why.", failed_at, place.file, place.line);
  return Refused(std::move(why));
}

Result<> Scripts::run(Transaction& transaction, Occurrence& occurrence) {
  const bool is_refusable = occurrence.kind < Happening::created;
  for (const size_t handler : hooks_.at(static_cast<size_t>(occurrence.kind))) {
    const Character* character = occurrence.character;
    Invocation invocation{
        .handler = handler,
        .character = character,
        .zone = character != nullptr ? transaction.zone_of(*character).address
                                     : zone_address(occurrence.zone, occurrence.instance),
        .take_result = [&](const lua::Json& answer) { return take_answer(answer, occurrence); },
        .is_unheard = !is_refusable || occurrence.kind == Happening::blow,
        .may_refuse = is_refusable};
    invocation.arguments.push_back(event_value(transaction, occurrence, invocation.zone));
    TROUPE_TRY(invoke(transaction, invocation));
  }
  return {};
}

Result<std::string> Scripts::call(Transaction& transaction, Character& character,
                                  const std::string& name, const std::string& args) {
  const auto command = commands_.find(name);
  if (command == commands_.end())
    return refuse(Error::not_found, "This game has no command \"{}\".", printable(name));
  lua::Value arguments{args.empty() ? lua::Json::object() : payload_json(args)};
  if (arguments.json.is_discarded())
    return refuse(Error::bad_request,
                  "The arguments of {} are not JSON, or are nested more than {} deep.", name,
                  max_payload_depth);
  std::string result;
  const auto take_result = [&](const lua::Json& value) -> Result<> {
    if (!value.is_null()) result = value.dump();
    if (result.size() <= max_payload_bytes) return {};
    return refuse(Error::script_error, "its result is {} bytes of JSON; the limit is {}",
                  result.size(), max_payload_bytes);
  };
  Invocation invocation{command->second,
                        &character,
                        transaction.zone_of(character).address,
                        {{character.handle()}, std::move(arguments)},
                        take_result};
  TROUPE_TRY(invoke(transaction, invocation));
  return result;
}

void Scripts::fire(Transaction& transaction, const AlarmOwner& owner, const Alarm& alarm) {
  const Character* character = owner.character;
  const auto timer = timers_.find(alarm.timer);
  if (timer == timers_.end()) {
    ++totals_.errors;
    return log_(true, fmt::format("no script has the timer {}, which was due for {}", alarm.timer,
                                  character != nullptr ? character->handle() : owner.zone));
  }
  Invocation invocation{
      .handler = timer->second,
      .character = character,
      .zone = character != nullptr ? character->presence->zone->address : owner.zone,
      .arguments = {{character != nullptr ? character->handle() : key_in(owner.zone)},
                    payload_value(alarm.args)},
      .take_result = [](const lua::Json& /*ignored*/) { return Result<>(); },
      .is_unheard = true,
      .may_refuse = false};
  invoke(transaction, invocation);
}

}  // namespace troupe
