#include "tests/sim/errands.h"

#include <array>

namespace troupe::sim {
namespace {

std::string op_on(const std::string& character, std::string_view op, std::string_view fields) {
  return fmt::format(R"({{"op": "{}", "character": "{}", {}}})", op, character, fields);
}

Errand money_errand(Run& run, const std::string& player, const std::string& other) {
  const std::string currency = run.random.one_in(4) ? "favor" : "gold";
  const int32_t amount = run.random.between(1, 60);
  const uint32_t roll = run.random.below(4);
  Errand errand{roll == 0 ? "mint" : roll == 1 ? "burn" : "pay"};
  std::string sides;
  if (roll != 0) {
    sides += fmt::format(R"(, "from": "{}")", player);
    errand.promise.payments[{player, currency}] -= amount;
  }
  if (roll != 1) {
    sides += fmt::format(R"(, "to": "{}")", other);
    errand.promise.payments[{other, currency}] += amount;
  }
  errand.promise.may_change_nothing = roll > 1 && player == other;
  errand.ops =
      fmt::format(R"({{"op": "pay", "currency": "{}", "amount": {}{}}})", currency, amount, sides);
  // After the payment, so that a refusal has something to undo.
  if (run.random.one_in(3))
    errand.ops += ", " + op_on(player, "expect", R"("currency": "gold", "at_least": 70)");
  return errand;
}

Errand grant_errand(Run& run, const std::string& player) {
  switch (run.random.below(3)) {
    case 0:
      return {
          "arm",
          op_on(player, "grant",
                R"("item": "keep_sword", "as": "x", "properties": {"serial": 9, "maker": "Zed"})") +
              ", " + op_on(player, "equip", R"("id": "$x")"),
          {.units = {{"keep_sword", 1}}}};
    case 1:
      return {"litter",
              R"({"op": "grant", "item": "letter", "zone": "village", "position": [0, 0, 0]})",
              {.units = {{"letter", 1}}}};
    default:
      return {"post",
              op_on(player, "grant", R"("item": "letter", "count": 2)"),
              {.units = {{"letter", 2}}}};
  }
}

Errand item_errand(Run& run, const Item& item, const std::string& player,
                   const std::string& other) {
  const auto op = [&](std::string_view name, std::string_view fields) {
    return fmt::format(R"({{"op": "{}", "id": "{}", {}}})", name, item.id.value, fields);
  };
  const uint32_t roll = run.random.below(4);
  if (roll == 0) return {"bind", op("edit_item", R"("bound": true)"), {.may_change_nothing = true}};
  if (roll == 1) return {"charge", op("add", R"("property": "charges", "amount": 1)")};
  if (roll == 2 && item.count > 1)
    return {"confiscate", op("take", R"("count": 1)"), {.units = {{item.key, -1}}}};
  return {"transfer",
          op("transfer", fmt::format(R"("from": "{}", "to": "{}")", player, other)),
          {.moved = item.id, .receiver = other, .may_change_nothing = player == other}};
}

Errand fact_errand(Run& run, const std::string& player) {
  constexpr auto ops = std::to_array<std::pair<const char*, const char*>>(
      {{"add_tag", R"("tag": "silenced")"},
       {"add_tag", R"("tag": "champion")"},
       {"remove_tag", R"("tag": "knight")"},
       {"set", R"("property": "guild", "value": "Rushes")"},
       {"set", R"("property": "suspect", "value": false)"},
       {"add", R"("property": "kills", "amount": 1)"},
       {"add_base", R"("attribute": "level", "amount": 1)"},
       {"apply_effect", R"("effect": "rage")"},
       {"apply_effect", R"("effect": "well_fed")"},
       {"apply_effect", R"("effect": "slow")"},
       {"restore", R"("vital": "hits", "amount": 5)"},
       {"restyle", R"("choices": {"gender": "female"})"}});
  Errand errand{"facts",
                run.random.one_in(2)
                    ? R"({"op": "add", "zone": "village", "property": "visits", "amount": 1})"
                    : R"({"op": "set", "zone": "village", "property": "weather", "value": "rain"})",
                {.may_change_nothing = true}};
  for (int32_t left = run.random.between(0, 4); left > 0; --left) {
    const auto& [op, fields] = run.pick(ops);
    errand.ops += ", " + op_on(player, op, fields);
  }
  // One more than it can stack.
  for (int32_t left = run.random.one_in(4) ? 4 : 0; left > 0; --left)
    errand.ops += ", " + op_on(player, "apply_effect", R"("effect": "rage")");
  return errand;
}

}  // namespace

Errand gift_for(const std::string& player) {
  return {"gift",
          op_on(player, "grant", R"("item": "wheat")") + ", " +
              op_on("Zed", "grant", R"("item": "wheat")"),
          {.units = {{"wheat", 2}}}};
}

Errand summons_for(Run& run, const std::string& player) {
  const bool is_npc = run.random.one_in(5);
  constexpr std::array places = {R"("zone": "village")", R"("zone": "yonder")",
                                 R"("zone": "pit", "instance": "shared")"};
  return {"summons",
          op_on(is_npc ? "Zed" : player, "teleport", places.at(run.random.below(is_npc ? 2 : 3))),
          {.may_change_nothing = true}};
}

Errand choose_errand(Run& run, const Book& book, const std::string& player,
                     const std::string& other) {
  const uint32_t roll = run.random.below(10);
  if (roll < 4) return money_errand(run, player, other);
  if (roll < 6) return fact_errand(run, player);
  const std::vector<Item> items = book.items_of(player);
  if (roll < 7 || items.empty()) return grant_errand(run, player);
  return item_errand(run, run.pick(items), player, other);
}

}  // namespace troupe::sim
