troupe_module(records PUBLIC troupe_command troupe_names)
