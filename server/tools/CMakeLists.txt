troupe_module(tools PUBLIC troupe_core PRIVATE troupe_authoring troupe_text troupe_sqlite troupe_auth
  troupe_models troupe_net troupe_rehearsal)
