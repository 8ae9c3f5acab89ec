local ask = require "lib.ask"
local purse = require "lib.purse"

local function figure_for(key, name)
  local item = troupe.definition("item", key)
  local figure = item and item.data and item.data[name]
  if not figure then troupe.refuse("The vendor does not deal in that.") end
  return figure
end

troupe.command("buy", function(who, args)
  ask.nearby(who, "Vendor")
  local key, count = ask.field(args, "item", "string"), ask.count(args)
  purse.charge(who, figure_for(key, "price") * count)
  return troupe.run { op = "grant", character = who, item = key, count = count }
end)

troupe.command("sell", function(who, args)
  ask.nearby(who, "Vendor")
  local item, count = ask.own_item(who, args), ask.count(args)
  local gold = figure_for(item.key, "worth") * count
  troupe.run { op = "take", character = who, id = item.id, count = count }
  purse.reward(who, gold)
  return { gold = gold }
end)
