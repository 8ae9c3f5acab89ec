#pragma once

#include <set>

#include "server/json/fields.h"
#include "server/world/ops.h"

namespace troupe {

// What the ops that have been read so far refer to.
struct OpNeeds {
  std::set<std::string> names;  // of stored characters
  std::set<ItemId> items;       // that are found wherever they are
  std::set<std::string> labels;
};

// Checks the form alone. A fault is reported through the field.
Step read_step(const json_field::Field& object, OpNeeds& needs);

json_field::Json result_json(const OpResult& result);

}  // namespace troupe
