#include "server/authoring/document.h"

#include <algorithm>

#include "shared/core/utf8.h"

namespace troupe::authoring {
namespace {

template <class OnClash>
void join(Node& into, Node from, const OnClash& on_clash) {
  std::vector<Node> joined;
  joined.reserve(into.children.size() + from.children.size());
  auto own = into.children.begin();
  for (Node& added : from.children) {
    while (own != into.children.end() && own->key < added.key) joined.push_back(std::move(*own++));
    if (own == into.children.end() || own->key != added.key) {
      joined.push_back(std::move(added));
    } else if (own->kind == NodeKind::table && added.kind == NodeKind::table) {
      join(*own, std::move(added), on_clash);
    } else {
      on_clash(*own, added);
    }
  }
  std::move(own, into.children.end(), std::back_inserter(joined));
  into.children = std::move(joined);
}

}  // namespace

const Node* Node::find(std::string_view child_key) const {
  if (kind != NodeKind::table) return nullptr;
  const auto found = std::partition_point(children.begin(), children.end(),
                                          [&](const Node& child) { return child.key < child_key; });
  return found != children.end() && found->key == child_key ? &*found : nullptr;
}

void merge(Node& into, Node from, Report& report) {
  join(into, std::move(from), [&](const Node& first, const Node& second) {
    report.error(second.place, fmt::format("{} is defined twice: here and at {}:{}.", second.path,
                                           printable(first.place.file, 1024), first.place.line));
  });
}

void fill_gaps(Node& into, Node defaults) {
  join(into, std::move(defaults), [](const Node&, const Node&) {});
}

bool check_file_size(std::string_view path, uintmax_t bytes, Report& report) {
  if (bytes <= max_file_bytes) return true;
  report.error({path}, fmt::format("The file has {} bytes; the limit is {} MiB. Split it up.",
                                   bytes, max_file_bytes >> 20));
  return false;
}

}  // namespace troupe::authoring
