-- Checks on what a player asks for. Each gives what it found, or refuses the whole command.
local ask = {}

-- A client can send any JSON at all.
function ask.field(args, name, kind, default)
  local value = nil
  if type(args) == "table" then value = args[name] end
  if value == nil then value = default end
  if type(value) ~= kind then troupe.refuse(("%s must be a %s."):format(name, kind)) end
  return value
end

function ask.text(args, name, longest)
  local text = ask.field(args, name, "string")
  if text == "" or utf8.len(text) > longest then
    troupe.refuse(("%s must have 1 to %d characters."):format(name, longest))
  end
  return text
end

function ask.count(args)
  local count = math.tointeger(ask.field(args, "count", "number", 1))
  if not count or count < 1 or count > 100 then troupe.refuse("count must be from 1 to 100.") end
  return count
end

-- Nobody who is hidden is ever near, so this gives no game master away.
function ask.nearby(who, name, metres)
  for _, other in ipairs(troupe.near(who, metres or 3)) do
    if troupe.character(other).name:lower() == name:lower() then return other end
  end
  troupe.refuse(("%s is not near you."):format(name))
end

-- For a command that tells the other who is asking.
function ask.player_nearby(who, args, metres)
  if troupe.character(who).hidden then troupe.refuse("Nobody can see you.") end
  local other = ask.nearby(who, ask.field(args, "who", "string"), metres)
  if not troupe.character(other).account then troupe.refuse("That is no player.") end
  return other
end

-- By id, or by key with a spare before one that is worn. Ops find an id on anyone, so a player's
-- word for one is never enough.
function ask.own_item(who, args)
  local wanted, found = ask.field(args, "item", "string"), nil
  for _, item in ipairs(troupe.character(who).sheet.items) do
    if (item.id == wanted or item.key == wanted) and (not found or found.slot) then found = item end
  end
  return found or troupe.refuse("You have no such item.")
end

return ask
