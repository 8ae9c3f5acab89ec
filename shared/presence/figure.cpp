#include "shared/presence/figure.h"

#include <algorithm>

namespace troupe {
namespace {

uint8_t chosen_option(const Choice& choice, const Looks& looks) {
  const auto chosen = looks.choices.find(choice.key);
  if (chosen == looks.choices.end()) return 0;
  for (size_t index = 0; index < choice.options.size(); ++index) {
    if (choice.options[index].key == chosen->second) return static_cast<uint8_t>(index);
  }
  return 0;
}

}  // namespace

Figure bare_figure(const Content& content, const Looks& looks) {
  Figure figure;
  figure.body = content.body_or_default(looks.body);
  const BodyDef& body = content.bodies[figure.body];
  const Ref<BodyState> state = body.states.find(looks.state);
  figure.state = state ? state : body.default_state;
  for (const Choice& choice : body.choices) figure.options.push_back(chosen_option(choice, looks));
  for (const BodyPart& part : body.parts) {
    const auto color = looks.colors.find(part.key);
    figure.colors.push_back(part.colorable && color != looks.colors.end() ? color->second
                                                                          : part.color);
  }
  figure.scale = std::clamp(looks.scale, body.min_scale, body.max_scale);
  return figure;
}

void wear(Figure& figure, const WornPiece& piece) {
  const auto after = std::partition_point(
      figure.worn.begin(), figure.worn.end(),
      [&](const WornPiece& worn) { return worn.slot.index <= piece.slot.index; });
  figure.worn.insert(after, piece);
}

}  // namespace troupe
