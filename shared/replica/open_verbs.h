#pragma once

#include <cstdint>
#include <optional>

#include "shared/command/answers.h"
#include "shared/command/commands.h"
#include "shared/replica/replica.h"

namespace troupe::replica {

// Counts the verbs that the game has been told have started, and not yet that they have ended. A
// server that restarts, or that has let the character go, will never say, so the client must.
class OpenVerbs {
 public:
  // For a command that succeeded. `resent_to_stranger`: a server that has since forgotten this
  // client may have run it. Gives a notice if its end can no longer come.
  std::optional<Notice> on_started(const Command& command, const Reply& reply, const Replica& view,
                                   const Sheet& sheet, bool resent_to_stranger);
  void on_notice(const Notice& notice);
  // No notice that is owed will come now.
  std::optional<Notice> on_forgotten();

 private:
  // Below 0 while a notice has overtaken its reply, as after a resume.
  int32_t open_ = 0;
};

}  // namespace troupe::replica
