local ask = require "lib.ask"
local purse = require "lib.purse"

local price = 5
-- Percent of red, green and blue.
local dyes = { woad = { 20, 40, 100 }, madder = { 100, 20, 20 }, plain = "none" }

troupe.command("barber", function(who, args)
  ask.nearby(who, "Barber")
  purse.charge(who, price)
  troupe.run { op = "restyle", character = who, choices = { hair = ask.field(args, "hair", "string") } }
end)

troupe.command("dye", function(who, args)
  ask.nearby(who, "Barber")
  local dye = dyes[ask.field(args, "color", "string")]
  if not dye then troupe.refuse("The colors are woad, madder and plain.") end
  purse.charge(who, price)
  troupe.run { op = "edit_item", id = ask.own_item(who, args).id, dye = dye }
end)

-- A helm that is not shown still protects.
troupe.command("helm", function(who, args)
  local look = ask.field(args, "shown", "boolean") and "" or "none"
  for _, item in ipairs(troupe.character(who).sheet.items) do
    if item.slot == "head" then return troupe.run { op = "edit_item", id = item.id, looks_like = look } end
  end
  troupe.refuse("You wear no helm.")
end)
