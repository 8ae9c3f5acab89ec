#pragma once

#include <string_view>

#include "shared/sheet/sheet.h"

namespace troupe {

// Follows an alias. Gives `not_found`.
Result<const CurrencyDef*> find_currency(const Content& content, std::string_view key);

int64_t balance_of(const Sheet& sheet, const std::string& currency);
// Whatever the limits.
void set_balance(Sheet& sheet, const std::string& currency, int64_t balance);

// Gives `not_enough` if the balance is below the amount.
Result<> check_balance(const CurrencyDef& currency, const Sheet& sheet, int64_t amount);

// `change` is from -max_exact to max_exact. Gives `not_enough`, or `container_full` for a gain
// that ends past the currency's most. Then nothing has changed.
Result<> change_balance(const CurrencyDef& currency, Sheet& sheet, int64_t change);

}  // namespace troupe
