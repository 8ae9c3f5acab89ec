#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "shared/content/content.h"

// A pack's own tests, each in a new world.
namespace troupe {

struct TestResult {
  std::string name;  // empty if the files do not load
  std::string file;
  uint32_t line = 0;    // of its failure, or else of the test
  std::string failure;  // empty if it passed
  std::vector<std::string> log;
  int64_t time_us = 0;
};

struct TestChoice {
  std::string filter;  // a part of the name or the file
  uint64_t seed = 0;
};

void rehearse(const Pack& pack, std::span<const ScriptFile> tests, const TestChoice& choice,
              const std::function<void(const TestResult&)>& report);

}  // namespace troupe
