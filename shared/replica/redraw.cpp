#include "shared/replica/redraw.h"

#include "shared/derive/appearance.h"

namespace troupe::replica {

std::optional<ViewChange> redraw_between(const Content& old_content, const Figure& old_figure,
                                         const Content& content, const Figure& figure) {
  const bool same_content = &old_content == &content;
  if (same_content && old_figure == figure) return std::nullopt;
  const Appearance before = appearance(old_content, old_figure);
  const Appearance after = appearance(content, figure);
  if (before.key == after.key) return std::nullopt;

  ViewChange notice{.kind = ViewChangeKind::redrawn};
  if (!same_content) return notice;
  const AppearanceChange change = appearance_change(before, after);
  if (change.body) return notice;
  for (const Ref<Region> region : change.regions) {
    notice.regions.push_back(after.body->regions[region].key);
  }
  for (const Ref<SlotDef> slot : change.slots) notice.slots.push_back(content.slots[slot].key);
  return notice;
}

}  // namespace troupe::replica
