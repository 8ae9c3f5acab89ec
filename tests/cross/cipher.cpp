// Prints each known answer that this platform's cipher gets wrong.
#include <cstdio>

#include "tests/unit/datagram/known_answers.h"

int main() {
  const std::vector<std::string> wrong = troupe::datagram::wrong_answers();
  for (const std::string& answer : wrong) std::puts(answer.c_str());
  return wrong.empty() ? 0 : 1;
}
