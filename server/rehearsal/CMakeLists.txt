troupe_module(rehearsal PUBLIC troupe_engine troupe_replica
  PRIVATE troupe_sqlite troupe_json troupe_lua)
troupe_embed(troupe_rehearsal testing.lua troupe testing_prelude)
