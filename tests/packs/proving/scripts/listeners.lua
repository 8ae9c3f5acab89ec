-- Each hook tells everyone of its event, and then refuses or fails if the town says so.
local events = {
  "equip", "unequip", "drop", "take", "put", "ride", "trade", "verb", "blow", "enter",
  "created", "joined", "left", "death", "effect_ended", "zone_opened",
}
for _, event in ipairs(events) do
  troupe.on(event, function(e)
    troupe.run { op = "message", to = "all", topic = event, data = e }
    local orders = troupe.zone("town").properties
    if orders.veto == event or orders.fumble == event then
      troupe.run { op = "add", zone = "town", property = "tally", amount = 1 }
      if orders.veto == event then troupe.refuse("Not " .. event .. ".") end
      error("fumbled")
    end
  end)
end

troupe.command("ops", function(_, ops)
  local results = troupe.list(troupe.list())
  for at, op in ipairs(ops) do results[at] = troupe.run(op) end
  return results
end)

troupe.command("try", function(who, op)
  local done, refusal = pcall(troupe.run, op)
  troupe.run { op = "add", character = who, property = "marks", amount = 1 }
  return done or refusal.code
end)

troupe.command("echo", function(_, args) return args end)

troupe.command("before_and_after", function(who)
  local before = troupe.character(who)
  troupe.run { op = "add_base", character = who, attribute = "str", amount = 10 }
  troupe.run { op = "unequip", character = who, id = before.sheet.items[1].id }
  troupe.run { op = "teleport", character = who, zone = "wilds" }
  local function summary(seen)
    return { seen.zone, seen.sheet.attributes.max_health.effective, seen.look.appearance.regions.chest.item or "bare" }
  end
  return { summary(before), summary(troupe.character(who)) }
end)

troupe.command("nest", function(who, args)
  if args.depth == 1 then return "bottom" end
  return troupe.run { op = "call", character = who, name = "nest", args = { depth = args.depth - 1 } }.result
end)

troupe.command("order", function()
  local keys = {}
  for key in pairs { pear = 1, apple = 2, [3] = 3, fig = 4 } do keys[#keys + 1] = tostring(key) end
  return table.concat(keys, " ")
end)

troupe.timer("mark", function(owner, args)
  local whose = args.of_zone and "zone" or "character"
  troupe.run { op = "add", [whose] = owner, property = args.of_zone and "tally" or "marks", amount = args.amount or 1 }
  if args.fails then error("fumbled") end
end)

local rewards = { "pelt" }
troupe.command("rewards", function() return troupe.list(rewards) end)
troupe.command("time", function() return troupe.now() end)

troupe.command("toil", function(_, args)
  for _ = 1, args.rounds do end
end)

-- For the horse alone, so that other tests' deaths stay as they are.
local function is_horse(who) return troupe.character(who).sheet.body == "horse" end
troupe.on("death", function(e)
  if is_horse(e.character) then troupe.run { op = "despawn", character = e.character } end
end)
troupe.on("death", function(e)
  if not is_horse(e.character) then return end
  for _ = 1, 200 do troupe.run { op = "add", zone = "town", property = "tally", amount = 1 } end
end)
