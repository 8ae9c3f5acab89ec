local ask = require "lib.ask"

-- A party goes by its leader's name, and whoever has joined none leads its own.
local function party_of(who)
  return troupe.character(who).sheet.properties.party or who
end

troupe.command("invite", function(who, args)
  local guest = ask.nearby(who, ask.field(args, "who", "string"), 10)
  troupe.run { op = "set", character = guest, property = "invited_to", value = party_of(who) }
  troupe.run { op = "message", to = guest, topic = "invitation", data = { who = who } }
end)

troupe.command("join", function(who)
  local party = troupe.character(who).sheet.properties.invited_to
  if not party then troupe.refuse("Nobody has invited you.") end
  troupe.run { op = "set", character = who, property = "party", value = party }
  return { party = party }
end)

troupe.on("enter", function(e)
  if e.zone == "crypt" then return party_of(e.character) end
end)
