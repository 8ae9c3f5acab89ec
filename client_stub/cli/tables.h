#pragma once

#include <string>

#include "client_stub/cli/outcome.h"

// Readings as a person is shown them.
namespace troupe::cli {

std::string sheet_text(const Content& content, const Sheet& sheet);
std::string paperdoll_text(const Content& content, const Paperdoll& paperdoll);
std::string offers_text(const Content& content, const TradeView& trade);
std::string chest_text(const Content& content, const OpenChest& open);
// Such as `guild "Reeds", rank 3`.
std::string properties_text(const Properties& properties);

std::string outcome_text(const Outcome& outcome);

}  // namespace troupe::cli
