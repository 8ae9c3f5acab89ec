#include "shared/replica/open_verbs.h"

#include <algorithm>
#include <utility>

#include "shared/core/overloaded.h"

namespace troupe::replica {
namespace {

// Whether it starts a verb whose result comes later.
bool ends_in_notice(const Command& command, const Replica& view, const Sheet& sheet) {
  const Content& content = *view.content();
  const auto takes_time = [](const VerbDef* verb) {
    return verb != nullptr && !verb->is_instant();
  };
  const Overloaded of_kind{
      [&](const cmd::Craft& craft) { return takes_time(content.verbs.get(craft.recipe)); },
      [&](const cmd::Cast& cast) { return takes_time(content.verbs.get(cast.spell)); },
      [&](const cmd::Perform& perform) { return takes_time(content.verbs.get(perform.verb)); },
      [&](const cmd::Gather& gather) {
        const FixtureDef* node = content.fixture(content.find_fixture(view.zone(), gather.node));
        return node != nullptr && node->verb && takes_time(&content.verbs[node->verb]);
      },
      [&](const cmd::Use& use) {
        const Item* item = find_item(sheet, use.item);
        const ItemDef* def = item != nullptr ? content.items.get(item->key) : nullptr;
        return def != nullptr && def->use && takes_time(&content.verbs[def->use]);
      },
      [&](const cmd::Attack&) {
        return std::none_of(content.verbs.begin(), content.verbs.end(), [](const VerbDef& verb) {
          return verb.kind == VerbKind::attack && verb.at_once;
        });
      },
      [](const auto& /*other*/) { return false; }};
  return std::visit(of_kind, command);
}

Notice ending_lost() {
  return {.kind = "verb_failed",
          .message =
              "The connection was lost before the action ended. Your sheet has whatever "
              "came of it.",
          .error = Error::disconnected};
}

}  // namespace

std::optional<Notice> OpenVerbs::on_started(const Command& command, const Reply& reply,
                                            const Replica& view, const Sheet& sheet,
                                            bool resent_to_stranger) {
  if (!ends_in_notice(command, view, sheet)) return std::nullopt;
  const Action& action = view.find(view.self())->pose.action;
  const bool runs_now = action.kind == ActionKind::verb && action.start == reply.tick;
  if (resent_to_stranger && !runs_now && open_ >= 0) return ending_lost();
  ++open_;
  return std::nullopt;
}

void OpenVerbs::on_notice(const Notice& notice) {
  if (notice.kind == "verb_done" || notice.kind == "verb_failed") open_ = std::max(open_ - 1, -256);
}

std::optional<Notice> OpenVerbs::on_forgotten() {
  return std::exchange(open_, 0) > 0 ? std::optional(ending_lost()) : std::nullopt;
}

}  // namespace troupe::replica
