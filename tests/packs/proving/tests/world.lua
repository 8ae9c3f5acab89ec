local function refusal_of(op)
  local done, refusal = pcall(troupe.run, op)
  return not done and refusal.code
end

local function spawn(template, position, zone)
  return troupe.run { op = "spawn", template = template, zone = zone or "town", position = position }.character
end

local function position(who)
  return troupe.character(who).position
end

local function marks(who)
  return troupe.character(who).sheet.properties.marks
end

local function schedule(who, seconds, args, key)
  troupe.run { op = "schedule", character = who, timer = "mark", seconds = seconds, args = args, key = key }
end

troupe.test("a message goes to one, to those near, to a zone or to all", function()
  local ann, bob, cat = troupe.join("Ann"), troupe.join("Bob"), troupe.join("Cat")
  troupe.run { op = "teleport", character = "Ann", position = { -19, 0, -19 } }
  troupe.run { op = "teleport", character = "Bob", position = { 19, 0, 19 } }
  troupe.run { op = "teleport", character = "Cat", zone = "wilds" }
  for field, value in pairs { to = "Bob", near = "Ann", zone = "town" } do
    troupe.run { op = "message", topic = "note", data = field, [field] = value }
  end
  troupe.run { op = "message", topic = "note", data = "all", to = "all" }
  local function notes(player)
    local data = {}
    for at, message in ipairs(player:messages("note")) do data[at] = message.data end
    return data
  end
  troupe.same({ notes(ann), notes(bob), notes(cat) }, { { "near", "zone", "all" }, { "to", "zone", "all" }, { "all" } })
end)

troupe.test("a player named all is not everyone", function()
  local all, bob = troupe.join("all"), troupe.join("Bob")
  all:does("drop sword")
  troupe.run { op = "message", to = bob:messages("drop")[1].data.character, topic = "secret" }
  troupe.same({ #all:messages("secret"), #bob:messages("secret") }, { 1, 0 })
end)

troupe.test("a timer fires once, across a crash, and waits for its character", function()
  local ann = troupe.join("Ann")
  schedule("Ann", 2)
  troupe.run { op = "schedule", zone = "town", timer = "mark", seconds = 3, args = { of_zone = true } }
  ann:leave()
  troupe.restart()
  troupe.wait(5)
  troupe.same(troupe.zone("town").properties.tally, 1)
  troupe.join("Ann")
  troupe.restart()
  troupe.wait(1)
  troupe.same({ marks("Ann"), troupe.zone("town").properties.tally }, { 1, 1 })
end)

troupe.test("a timer that fails is not retried, and a key replaces", function()
  troupe.join("Ann")
  schedule("Ann", 1, { fails = true, amount = 100 })
  schedule("Ann", 1, { amount = 10 }, "one")
  schedule("Ann", 2, { amount = 1 }, "one")
  troupe.wait(3)
  troupe.restart()
  troupe.same({ marks("Ann"), #troupe.errors() }, { 1, 1 })
  troupe.same(refusal_of { op = "schedule", character = "Ann", timer = "none", seconds = 1 }, "not_found")
  for _ = 1, 256 do schedule("Ann", 3600) end
  troupe.same(refusal_of { op = "schedule", character = "Ann", timer = "mark", seconds = 1 }, "too_large")
end)

troupe.test("a creature takes ops, but no items or money, and its handle is never reused", function()
  local ann = troupe.join("Ann")
  local made = ann:does([=[call ops [
    {"op": "spawn", "template": "wolf", "zone": "town", "name": "Old Grey", "as": "it"},
    {"op": "apply_effect", "character": "$it", "effect": "haste"}]]=])[1].character
  troupe.same(ann:sees("Old Grey").state.effects, { "haste" })
  local sword = ann:sheet().items[2].id
  for _, op in ipairs {
    { op = "grant", character = made, item = "pelt" }, { op = "transfer", id = sword, to = made },
    { op = "pay", currency = "gold", to = made, amount = 1 },
    { op = "pay", currency = "gold", from = "Vendor", amount = 0 },
    { op = "transfer", id = troupe.character(spawn("horse")).sheet.items[1].id, to = "Ann" },
    { op = "despawn", character = "Ann" },
  } do troupe.same(refusal_of(op), "not_yours") end
  schedule(made, 1)
  troupe.run { op = "despawn", character = made }
  troupe.same({ ann:sees("Old Grey"), refusal_of { op = "despawn", character = made } }, { nil, "not_found" })
  troupe.restart()
  assert(tonumber(spawn("wolf"):sub(2)) > tonumber(made:sub(2)), "a later run has later numbers")
end)

troupe.test("a creature obeys a line in turn, and a player only gestures", function()
  local ann = troupe.join("Ann")
  local wolf = spawn("wolf", { 10, 0, 0 })
  troupe.run { op = "command", character = wolf, line = "follow Ann; attack Ann; goto 0 -4" }
  troupe.wait(6)
  troupe.same({ position(wolf), ann:sheet().vitals.health.now < 50 }, { { 0, 0, -4 }, true })
  troupe.run { op = "command", character = "Ann", line = "emote wave" }
  troupe.same(ann:sees("Ann").activity.state, "emote_wave")
  troupe.same(refusal_of { op = "command", character = "Ann", line = "drop sword" }, "not_yours")
  troupe.same(refusal_of { op = "command", character = wolf, line = "levitate" }, "bad_request")
end)

troupe.test("goto finds its way out of a trap, and stops where there is none", function()
  local ann = troupe.join("Ann")
  troupe.run { op = "teleport", character = "Ann", zone = "maze" }
  for _, place in ipairs { { 0, 5 }, { 4.9, 1.9 }, { -6.1, 2.9 }, { 0.5, -9 }, { -4.99, 1.99 }, { 9.9, 5.9 } } do
    ann:does(("goto %s %s"):format(place[1], place[2]))
    troupe.same(position("Ann"), { place[1], 0, place[2] })
  end
  ann:does("goto 8 8")
  assert(position("Ann")[3] < 6, "the corner is walled in")
end)

troupe.test("follow keeps up round a wall, and ends when its target is gone", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  for _, who in ipairs { "Ann", "Bob" } do troupe.run { op = "teleport", character = who, zone = "maze" } end
  bob:does("follow Ann 2")
  troupe.run { op = "teleport", character = "Ann", position = { 0, 0, 8 } }
  troupe.wait(9)
  troupe.same({ troupe.near("Ann", 1.9), troupe.near("Ann", 2.1) }, { {}, { "Bob" } })
  troupe.run { op = "hide", character = "Ann", hidden = true }
  local stood = position("Bob")
  ann:does("goto -8 8")
  troupe.same(position("Bob"), stood)
end)

troupe.test("hiding frees a seat, ends a trade, and leaves no target or corpse", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  bob:does("goto chair")
  ann:does("goto chair; sit chair; trade Bob")
  troupe.run { op = "hide", character = "Ann", hidden = true }
  troupe.same({ bob:refused("accept") }, { "bad_request", "You are not trading with anyone." })
  troupe.same({ (bob:refused("trade Ann")), (ann:refused("sit chair")), (ann:refused("trade Bob")) },
    { "not_found", "prevented", "prevented" })
  bob:does("sit chair")
  troupe.run { op = "damage", character = "Ann", amount = 999 }
  troupe.same({ bob:sees("Ann"), troupe.near("Bob", 0.99) }, { nil, {} })
end)

troupe.test("an instance ends with all that is in it, when it closes or the server crashes", function()
  local ann = troupe.join("Ann")
  for _, close in ipairs { function() troupe.wait(6) end, troupe.restart } do
    troupe.run { op = "teleport", character = "Ann", zone = "crypt", instance = "one/two" }
    local made = ann:does([=[call ops [{"op": "set", "zone": "crypt", "property": "tally", "value": 7},
      {"op": "grant", "item": "pelt", "zone": "crypt", "position": [0, 0, 0]},
      {"op": "spawn", "template": "wolf", "zone": "crypt"},
      {"op": "schedule", "zone": "crypt", "timer": "mark", "seconds": 7, "args": {"of_zone": true}}]]=])
    troupe.same(troupe.zone("crypt", "one/two").properties.tally, 7)
    ann:leave()
    close()
    ann = troupe.join("Ann")
    troupe.same(troupe.character("Ann").zone, "wilds")
    troupe.same(refusal_of { op = "spawn", template = "wolf", zone = "crypt", instance = "one/two" }, "not_found")
    troupe.run { op = "teleport", character = "Ann", zone = "crypt", instance = "one/two" }
    troupe.wait(2)
    local reopened = troupe.zone("crypt", "one/two")
    troupe.same({ reopened.properties.tally, reopened.characters }, { 0, { "Ann" } })
    troupe.same(ann:refused("take " .. made[2].id), "not_found")
  end
  troupe.same(refusal_of { op = "teleport", character = "Ann", zone = "town", instance = "x" }, "bad_request")
end)

local partings = {
  ["a teleport of the rider"] = function() troupe.run { op = "teleport", character = "Ann", zone = "wilds" } end,
  ["a teleport of the mount"] = function(cart) troupe.run { op = "teleport", character = cart, zone = "wilds" } end,
  ["the rider's death"] = function() troupe.run { op = "damage", character = "Ann", amount = 999 } end,
  ["the mount's death"] = function(cart) troupe.run { op = "damage", character = cart, amount = 999 } end,
  ["a despawn"] = function(cart) troupe.run { op = "despawn", character = cart } end,
  ["hiding the mount"] = function(cart) troupe.run { op = "hide", character = cart, hidden = true } end,
  ["a new body"] = function(cart) troupe.run { op = "restyle", character = cart, body = "horse" } end,
  ["a door"] = function(_, ann) ann:does("goto gate; enter gate") end,
  ["a crash"] = troupe.restart,
}
for name, part in pairs(partings) do
  troupe.test(name .. " dismounts", function()
    local ann = troupe.join("Ann")
    local cart = spawn("cart")
    ann:does("ride Cart; walk 0")
    part(cart, ann)
    local state = ann:sees("Ann").state
    troupe.same({ state.seat, state.mount, state.position[2], state.speed }, { nil, nil, 0, 0 })
  end)
end

troupe.test("a rider turns its head, drops at the mount's feet, and stops it by leaving", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  local cart = spawn("cart")
  ann:does("ride Cart; head 0 45; drop sword")
  troupe.same({ bob:sees("Ann").state.head_yaw, bob:sees("Ann").activity.state }, { 45, "sit_driver" })
  bob:does("take sword")
  ann:does("walk 90")
  ann:leave()
  troupe.same(bob:sees(cart).state.speed, 0)
end)

troupe.test("a login goes back to its own instance, and not to a later one of that name", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  local function send(who) troupe.run { op = "teleport", character = who, zone = "crypt", instance = "ours" } end
  send("Ann")
  send("Bob")
  bob:leave()
  bob = troupe.join("Bob")
  troupe.same(troupe.character("Bob").instance, "ours")
  bob:leave()
  ann:does("enter stairs; wait 120")
  send("Ann")
  troupe.join("Bob")
  troupe.same(troupe.character("Bob").zone, "wilds")
end)

troupe.test("a message that is sent just before hiding is seen", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  ann:does([=[call ops [{"op": "message", "near": "Ann", "topic": "puff"},
    {"op": "hide", "character": "Ann", "hidden": true}, {"op": "message", "near": "Ann", "topic": "puff"}]]=])
  troupe.same({ #ann:messages("puff"), #bob:messages("puff") }, { 2, 1 })
end)

troupe.test("a player means the nearest of a name, and a script the character that has it", function()
  local ann = troupe.join("Ann")
  troupe.join("Horse"):does("goto 0 8")
  local wolf = spawn("wolf")
  spawn("horse")
  troupe.run { op = "command", character = wolf, line = "follow Horse" }
  ann:does("ride Horse; wait 60")
  troupe.same(position(wolf), { 0, 0, 7 })
end)
