#pragma once

#include "shared/content/attributes.h"
#include "shared/core/result.h"

namespace troupe::sheet_detail {

// Refuses a base value outside `least` to `most`, or finer than the attribute's step.
inline Result<> check_base(const AttributeDef& def, Milli value, Milli least, Milli most) {
  if (value < least || value > most) {
    return refuse(Error::bad_request, "{} must be from {} to {}; {} was given.", def.name,
                  format_milli(least), format_milli(most), format_milli(value));
  }
  if (value % def.step != 0) {
    return refuse(Error::bad_request, "{} goes in steps of {}; {} was given.", def.name,
                  format_milli(def.step), format_milli(value));
  }
  return {};
}

}  // namespace troupe::sheet_detail
