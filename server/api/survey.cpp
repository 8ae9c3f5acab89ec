#include "server/api/survey.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace troupe::api {
namespace {

// A page holds up the other queries while it is read, so it is small.
constexpr size_t page_characters = 100;
constexpr int64_t most_scanning_ms = 4000;
// A scan ends with the page that reaches this, which bounds its answer.
constexpr size_t most_affected = 10'000;

struct Scanned {
  std::map<std::string, Affected> affected;
  std::optional<std::string> last;  // none at the end of the store
};

struct Copy {
  Name name;
  bool online = false;
  Sheet sheet;
  Whereabouts whereabouts;
  std::vector<InChest> chests;
};

std::vector<InChest> chests_in_use(const CharacterRecord& stored) {
  std::vector<InChest> chests;
  for (const HeldItem& held : stored.chest_items) {
    const auto& chest = std::get<InChest>(held.holder);
    if (std::find(chests.begin(), chests.end(), chest) == chests.end()) chests.push_back(chest);
  }
  return chests;
}

std::vector<InChest> chests_in_use(const Character& character) {
  std::vector<InChest> chests;
  for (const Chests* owned :
       std::array<const Chests*, 2>{&character.own_chests, character.account_chests.get()}) {
    if (owned == nullptr) continue;
    for (const auto& [place, chest] : owned->by_place) {
      if (chest.inventory.size() > 0) chests.push_back(chest.holder);
    }
  }
  return chests;
}

Result<Scanned> scan_page(Queries& store, const Content& old, const Content& next,
                          const std::string& after) {
  const Result<std::vector<CharacterSummary>> page =
      store.search_characters("", after, page_characters);
  TROUPE_TRY(page);
  Scanned scanned;
  for (const CharacterSummary& summary : *page) {
    const Result<std::optional<CharacterRecord>> record = store.load_character(summary.name.folded);
    TROUPE_TRY(record);
    if (!*record) continue;
    std::vector<Impact> impacts =
        impacts_of(old, next, (*record)->sheet, (*record)->whereabouts, chests_in_use(**record));
    if (!impacts.empty())
      scanned.affected[summary.name.folded] = {summary.name.text, summary.online,
                                               std::move(impacts)};
  }
  if (page->size() == page_characters) scanned.last = page->back().name.folded;
  return scanned;
}

class Surveyor : public std::enable_shared_from_this<Surveyor> {
 public:
  Surveyor(Engine& engine, std::shared_ptr<const Content> next, std::function<void(Survey)> done)
      : engine_(engine),
        old_(engine.world().content),
        next_(std::move(next)),
        done_(std::move(done)),
        give_up_ms_(engine.world().now.steady_ms + most_scanning_ms) {}

  // The sheets are only copied here, and compared on the thread of the queries.
  void look_in_memory(const std::string& after) {
    const auto copies = std::make_shared<std::vector<Copy>>();
    for (Character* character : engine_.registry().in_memory()) {
      const CharacterRecord& record = character->record;
      if (record.name.folded <= after || character->is_deleted()) continue;
      record_whereabouts(*character);
      copies->push_back({record.name, character->presence.has_value(), character->sheet(),
                         record.whereabouts, chests_in_use(*character)});
    }
    const auto compare = [copies, old = old_, next = next_] {
      Scanned scanned;
      for (const auto& [name, online, sheet, whereabouts, chests] : std::exchange(*copies, {}))
        scanned.affected[name.folded] = {name.text, online,
                                         impacts_of(*old, *next, sheet, whereabouts, chests)};
      return scanned;
    };
    engine_.batcher().store().ask<Scanned>(
        [compare](Queries& /*store*/) { return compare(); },
        [self = shared_from_this(), compare, after](Result<Scanned> compared) {
          // While the disk fails no query runs, but these are promised all the same.
          self->affected_ = (compared ? std::move(*compared) : compare()).affected;
          self->scan(after);
        });
  }

  void scan(const std::string& after) {
    engine_.batcher().store().ask<Scanned>(
        [old = old_, next = next_, after](Queries& store) {
          return scan_page(store, *old, *next, after);
        },
        [self = shared_from_this(), after](Result<Scanned> page) {
          if (!page) return self->finish(after);
          self->affected_.merge(page->affected);
          const bool goes_on = page->last && self->affected_.size() < most_affected &&
                               self->engine_.world().now.steady_ms < self->give_up_ms_;
          goes_on ? self->scan(*page->last) : self->finish(page->last);
        });
  }

 private:
  void finish(std::optional<std::string> resume_after) {
    Survey survey{.resume_after = std::move(resume_after)};
    for (auto& [folded, affected] : affected_) {
      if (!affected.impacts.empty()) survey.affected.push_back(std::move(affected));
    }
    done_(std::move(survey));
  }

  Engine& engine_;
  std::shared_ptr<const Content> old_;
  std::shared_ptr<const Content> next_;
  std::function<void(Survey)> done_;
  int64_t give_up_ms_;
  // It lists all who were in memory, affected or not, so that their stored copies are passed over.
  std::map<std::string, Affected> affected_;
};

}  // namespace

void survey_characters(Engine& engine, std::shared_ptr<const Content> next,
                       const std::string& after, std::function<void(Survey)> done) {
  std::make_shared<Surveyor>(engine, std::move(next), std::move(done))->look_in_memory(after);
}

}  // namespace troupe::api
