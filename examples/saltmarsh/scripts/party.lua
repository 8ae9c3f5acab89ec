local ask = require "lib.ask"

-- A party goes by its leader's id, since a name can pass to another. Whoever has joined none leads
-- its own.
local function party_of(who)
  local character = troupe.character(who)
  return character.sheet.properties.party or character.id
end

troupe.command("invite", function(who, args)
  local guest = ask.player_nearby(who, args, 10)
  troupe.run { op = "set", character = guest, property = "invited_to", value = party_of(who) }
  troupe.run { op = "message", to = guest, topic = "invitation", data = { who = who } }
end)

local function move_to(who, party)
  troupe.run { op = "set", character = who, property = "party", value = party }
  troupe.run { op = "set", character = who, property = "invited_to", value = "" }
  return { party = party }
end

troupe.command("join", function(who)
  local party = troupe.character(who).sheet.properties.invited_to
  if party == "" then troupe.refuse("Nobody has invited you.") end
  return move_to(who, party)
end)

troupe.command("leave", function(who)
  return move_to(who, troupe.character(who).id)
end)

troupe.on("enter", function(e)
  if e.zone == "crypt" then return party_of(e.character) end
end)
