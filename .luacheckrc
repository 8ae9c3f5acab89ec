std = "lua54"
max_line_length = 120
read_globals = { "troupe" }

-- These two make the globals that the rest use.
files["server/lua/prelude.lua"] = { allow_defined = true, ignore = { "12[12]", "131" } }
files["server/rehearsal/testing.lua"] = { globals = { "troupe" } }
-- Definitions for editors, whose functions have no bodies.
files["examples/saltmarsh/editor/troupe.lua"] = { globals = { "troupe" }, unused_args = false }
-- Each command there is a mistake on purpose.
exclude_files = { "tests/packs/proving/scripts/mistakes.lua" }
