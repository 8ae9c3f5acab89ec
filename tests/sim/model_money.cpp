// The model's account of money. It goes by balances, and ignores what the ledger calls minted.

#include "tests/sim/model.h"

namespace troupe::sim {
namespace {

Payments without_zeros(Payments payments) {
  std::erase_if(payments, [](const auto& entry) { return entry.second == 0; });
  return payments;
}

std::string spelt(const Payments& payments) {
  std::string words;
  for (const auto& [purse, amount] : payments)
    words +=
        fmt::format("{}{} {:+} {}", words.empty() ? "" : ", ", purse.first, amount, purse.second);
  return words.empty() ? "nothing" : words;
}

}  // namespace

Payments Model::payments_made(const Deed& deed) const {
  Payments made;
  for (const SheetChange& change : deed.sheets) {
    if (change.field != "currency") continue;
    made[{book_.name_of(change.character), change.key}] +=
        change.to.value_or(0) - change.from.value_or(0);
  }
  return without_zeros(std::move(made));
}

Payments Model::payments_promised(const Request& request) const {
  Payments promised;
  const auto pass = [&](const Balances& money, const std::string& from, const std::string& to) {
    for (const auto& [currency, amount] : money) {
      promised[{from, currency}] -= amount;
      promised[{to, currency}] += amount;
    }
  };
  pass(request.trade.my_money, request.name, request.trade.partner);
  pass(request.trade.their_money, request.trade.partner, request.name);
  if (const VerbDef* verb = verb_of(request.command)) {
    for (const auto& [currency, amount] : verb->pays)
      promised[{request.name, recipes_.currencies[currency].key}] -= amount;
    for (const auto& [currency, amount] : verb->earns)
      promised[{request.name, recipes_.currencies[currency].key}] += amount;
    if (!promised.empty()) run_.count("stored: " + verb->key);
  }
  return promised;
}

void Model::check_payments(const Deed& deed, Payments promised) {
  const Payments made = payments_made(deed);
  promised = without_zeros(std::move(promised));
  if (made == promised) return;
  run_.fail("money", "{} {} should pay {}, but paid {}", deed.cause.reason, deed.cause.request,
            spelt(promised), spelt(made));
}

// An edition that lacks a currency gives none of it.
void Model::check_starting_money(const Deed& deed) {
  const Payments made = payments_made(deed);
  const std::string name = book_.name_of(deed.sheets.at(0).character);
  Payments promised;
  for (const auto& [currency, amount] :
       recipes_.templates[recipes_.rules.default_template].currencies) {
    const std::pair purse(name, recipes_.currencies[currency].key);
    if (made.contains(purse)) promised[purse] = amount;
  }
  check_payments(deed, std::move(promised));
}

}  // namespace troupe::sim
