local ask = require "lib.ask"
local purse = require "lib.purse"

local sword_price, forging_seconds = 40, 10
local points_for_a_coin = 10

troupe.command("repair", function(who, args)
  ask.nearby(who, "Smith")
  local item = ask.own_item(who, args)
  local whole = item.durability and troupe.definition("item", item.key).durability
  if not whole or item.durability == whole then troupe.refuse("It needs no repair.") end
  local gold = math.ceil((whole - item.durability) / points_for_a_coin)
  purse.charge(who, gold)
  troupe.run { op = "edit_item", id = item.id, durability = whole }
  return { gold = gold }
end)

local function forge_later(who)
  troupe.run { op = "schedule", character = who, timer = "forge", seconds = forging_seconds }
end

-- The timer is stored with the payment, so the sword comes once, whatever happens to the server.
troupe.command("commission", function(who)
  ask.nearby(who, "Smith")
  purse.charge(who, sword_price)
  forge_later(who)
  return { seconds = forging_seconds }
end)

troupe.timer("forge", function(who)
  local signed = { op = "grant", character = who, item = "sword", properties = { maker = who } }
  local fits, sword = pcall(troupe.run, signed)
  if not fits then return forge_later(who) end
  troupe.run { op = "message", to = who, topic = "forged", data = sword }
end)
