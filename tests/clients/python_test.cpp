#include <gmock/gmock.h>

#include "tests/support/programs/programs.h"

namespace troupe::test {
namespace {

using testing::HasSubstr;

TEST(PythonExample, LogsInEquipsAnItemAndReadsTheResult) {
  const TempDir generated;
  const Finished flatc =
      run_program({TROUPE_FLATC,
                   {"--python", "--gen-all", "--gen-onefile", "--gen-object-api", "-o",
                    generated.path(), source_dir() / "proto/messages.fbs"}});
  ASSERT_EQ(flatc.exit_code, 0) << flatc.err;
  const ServerProgram server;
  const auto equip = [&](const std::string& item, const std::string& secret) {
    // Debian's own Python, which has the packages of packages.txt.
    return run_program({"/usr/bin/python3",
                        {source_dir() / "client_stub/python/example.py", "--server",
                         "ws://" + server.address(), "--secret", secret, "Ann", item},
                        {"PYTHONPATH=" + generated.path().string()}});
  };
  const std::string secret = "a secret that only Ann knows";

  const Finished robe = equip("robe", secret);
  EXPECT_EQ(robe.exit_code, 0) << robe.err;
  EXPECT_THAT(robe.out, HasSubstr("(robe) is worn in the slot robe"));
  const Finished helm = equip("plate_helm", secret);
  EXPECT_EQ(helm.exit_code, 1);
  EXPECT_EQ(helm.err, "requirement_unmet: Plate helm needs Str 80; you have 50.\n");
  EXPECT_THAT(equip("robe", "short").err, HasSubstr("unauthorized"));
  EXPECT_THAT(equip("robe", "the secret of somebody else").err, HasSubstr("name_taken"));

  write_file(generated / "identity", secret);
  ClientProgram ann(server, "Ann", {"--identity", generated / "identity"});
  EXPECT_EQ(ann.must("look")["look"]["appearance"]["regions"]["body"]["item"], "robe");
}

}  // namespace
}  // namespace troupe::test
