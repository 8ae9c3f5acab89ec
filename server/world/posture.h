#pragma once

#include "server/world/order.h"

// Stance, jumps, seats, props, the head and emotes.
namespace troupe {

Done run(const Order& order, const cmd::Jump& jump);
Done run(const Order& order, const cmd::Head& head);
Done run(const Order& order, const cmd::SetStance& change);
Done run(const Order& order, const cmd::Sit& sit);
Done run(const Order& order, const cmd::Unsit& unsit);
Done run(const Order& order, const cmd::Lift& lift);
Done run(const Order& order, const cmd::PutDown& put_down);
Done run(const Order& order, const cmd::Emote& emote);
Done run(const Order& order, const cmd::Guard& guard);

// Gives `wrong_posture`, as in "You cannot jump while seated."
Result<> check_not_seated(const Pose& pose, std::string_view deed);

void take_off(World& world, Character& character);
void land(const World& world, Character& character);

// Each does nothing for a character that has none.
void release_seat(World& world, Character& character);
void release_prop(World& world, Character& character);

}  // namespace troupe
