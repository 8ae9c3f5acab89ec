troupe.command("vanish", function(who)
  troupe.run { op = "expect", character = who, tag = "game_master" }
  local hidden = not troupe.character(who).hidden
  troupe.run { op = "hide", character = who, hidden = hidden }
  return { hidden = hidden }
end)
