#include "shared/derive/pairing.h"

#include <array>

namespace troupe {
namespace {

constexpr auto problem_names = std::to_array<std::string_view>(
    {"", "not_built", "no_socket", "hand_socket", "wrong_kind", "unsized", "unchecked", "clips"});

const Socket* socket_for(const BodyDef& body, const ItemLook& look, Ref<SlotDef> slot) {
  if (look.socket && body.sockets[look.socket].slot == slot) return &body.sockets[look.socket];
  for (const Socket& socket : body.sockets) {
    if (socket.slot == slot) return &socket;
  }
  return nullptr;
}

bool both_measured(const ItemLook& look, const Socket& socket) {
  return socket.measure_mm > 0 && look.drawn_for_mm > 0;
}

FitProblem problem_of(const BodyDef& body, const ItemLook& look, const Socket* socket) {
  if (!look.built) return FitProblem::not_built;
  if (socket == nullptr) return FitProblem::no_socket;
  if (socket->hand && !look.held) return FitProblem::hand_socket;
  if (!socket->kind.empty() && socket->kind != look.piece_kind) return FitProblem::wrong_kind;
  if (!both_measured(look, *socket)) return FitProblem::unsized;
  for (const FitTest& test : look.tests) {
    if (test.socket != body.sockets.ref_of(*socket)) continue;
    return test.passed ? FitProblem::none : FitProblem::clips;
  }
  return FitProblem::unchecked;
}

Vec3 nudged_origin(const ItemLook& look, const Socket& socket) {
  const Vec3& origin = socket.origin;
  for (const auto& [kind, offset] : socket.nudges) {
    if (kind != look.piece_kind) continue;
    return {origin.x + offset.x, origin.y + offset.y, origin.z + offset.z};
  }
  return origin;
}

}  // namespace

std::string_view name_of(FitProblem problem) {
  return problem_names.at(static_cast<size_t>(problem));
}

Pairing pairing(const BodyDef& body, const ItemLook& look, Ref<SlotDef> slot) {
  const Socket* socket = socket_for(body, look, slot);
  Pairing result{.socket = socket, .fit = body.fit, .problem = problem_of(body, look, socket)};
  if (socket == nullptr) return result;
  result.origin = nudged_origin(look, *socket);
  if (both_measured(look, *socket)) {
    result.fit = divide_half_up(socket->measure_mm * milli_one, look.drawn_for_mm);
  }
  return result;
}

}  // namespace troupe
