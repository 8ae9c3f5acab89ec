#include "shared/sheet/money.h"

#include "shared/core/utf8.h"

namespace troupe {

Result<const CurrencyDef*> find_currency(const Content& content, std::string_view key) {
  const CurrencyDef* def = content.currencies.get(content.current_key(AliasKind::currency, key));
  if (def != nullptr) return def;
  return refuse(Error::not_found, "There is no currency \"{}\".", printable(key));
}

int64_t balance_of(const Sheet& sheet, const std::string& currency) {
  const auto held = sheet.currencies.find(currency);
  return held != sheet.currencies.end() ? held->second : 0;
}

void set_balance(Sheet& sheet, const std::string& currency, int64_t balance) {
  if (balance == 0) {
    sheet.currencies.erase(currency);
  } else {
    sheet.currencies[currency] = balance;
  }
}

Result<> check_balance(const CurrencyDef& currency, const Sheet& sheet, int64_t amount) {
  const int64_t held = balance_of(sheet, currency.key);
  if (held >= amount) return {};
  return refuse(Error::not_enough, "That takes {} {}; you have {}.", amount, currency.name, held);
}

Result<> change_balance(const CurrencyDef& currency, Sheet& sheet, int64_t change) {
  TROUPE_ASSERT(change >= -max_exact && change <= max_exact);
  TROUPE_TRY(check_balance(currency, sheet, -change));
  const int64_t balance = balance_of(sheet, currency.key) + change;
  if (change > 0 && balance > currency.max_balance) {
    return refuse(Error::container_full, "You can hold {} {}; this would make {}.",
                  currency.max_balance, currency.name, balance);
  }
  set_balance(sheet, currency.key, balance);
  return {};
}

}  // namespace troupe
