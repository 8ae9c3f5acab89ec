local function order(property, event)
  troupe.run { op = "set", zone = "town", property = property, value = event }
end

local function heard(player, event)
  local events = {}
  for at, message in ipairs(player:messages(event)) do events[at] = message.data end
  return events
end

local function keys_of(events)
  local keys = {}
  for at, e in ipairs(events) do keys[at] = e.item.key end
  return keys
end

local function give(who, item, count)
  return troupe.run { op = "grant", character = who, item = item, count = count }.id
end

local function tally()
  return troupe.zone("town").properties.tally
end

troupe.test("item hooks run once for each item, in a swap, a bag and dress", function()
  local ann = troupe.join("Ann")
  troupe.same(heard(ann, "equip"), {})
  local spare = give("Ann", "sword")
  ann:does("equip " .. spare)
  troupe.same(#heard(ann, "unequip"), 1)
  local e = heard(ann, "equip")[1]
  troupe.same({ e.character, e.actor, e.item.id, e.item.count, e.item.properties }, { "Ann", "Ann", spare, 1, {} })
  ann:does('dress ""')
  troupe.same(keys_of(heard(ann, "unequip")), { "tunic", "sword" })

  give("Ann", "sack")
  give("Ann", "pelt", 3)
  ann:does("put pelt sack; drop sack; take sack; goto commons; put sack commons; take sack")
  troupe.same(keys_of(heard(ann, "drop")), { "sack", "pelt" })
  troupe.same(keys_of(heard(ann, "take")), { "sack", "pelt", "sack", "pelt" })
  local put = heard(ann, "put")
  troupe.same({ keys_of(put), put[1].fixture }, { { "sack", "pelt" }, "commons" })
end)

troupe.test("the other events have their fields", function()
  local ann, bob = troupe.join("Ann"), troupe.join("Bob", { template = "rogue" })
  troupe.same(heard(ann, "created")[1].character, "Bob")
  troupe.same(heard(ann, "joined")[2], { character = "Bob", actor = "server", zone = "town" })
  ann:does("trade Bob; offer 5 gold; accept")
  bob:does("offer dagger; accept")
  ann:does("accept")
  local trade = heard(ann, "trade")[1]
  troupe.same({ trade.target, trade.offer.money, trade.target_offer.items[1].key }, { "Bob", { gold = 5 }, "dagger" })

  local wolf = troupe.run { op = "spawn", template = "wolf", zone = "town" }.character
  ann:does("attack Wolf")
  troupe.same(heard(ann, "verb"),
    { { character = "Ann", actor = "Ann", verb = "strike", target = wolf, zone = "town" } })
  troupe.same(heard(ann, "blow"), { { character = wolf, actor = "Ann", source = "Ann", amount = 12, zone = "town" } })
  bob:does("cast envenom Wolf")
  bob:leave()
  troupe.same(heard(ann, "left")[1].character, "Bob")
  troupe.wait(6)
  troupe.same(heard(ann, "death"), { { character = wolf, actor = "Bob", source = "Bob", zone = "town" } })
  troupe.same(heard(ann, "effect_ended")[1].effect, "poison")

  local horse = troupe.run { op = "spawn", template = "horse", zone = "town" }.character
  ann:does("ride Horse; unsit; goto gate; enter gate; goto barrow; enter barrow")
  troupe.same(heard(ann, "ride"),
    { { character = "Ann", actor = "Ann", target = horse, seat = "saddle", zone = "town" } })
  local own = troupe.character("Ann").instance
  troupe.same(own:match("^%d+$"), own)
  troupe.same(heard(ann, "enter")[2],
    { character = "Ann", actor = "Ann", fixture = "barrow", zone = "crypt", instance = own })
  troupe.same(heard(ann, "zone_opened"), { { actor = "Ann", zone = "crypt", instance = own } })
end)

local attempts = {
  equip = "equip reed_helm", unequip = "unequip chest", drop = "drop reed_helm", take = "take pelt",
  put = "put reed_helm commons", ride = "ride Horse", trade = "accept", verb = "attack Horse",
  blow = "attack Horse", enter = "enter gate",
}
local places = { put = "goto commons", enter = "goto gate" }

local function prepare(event)
  local ann, bob = troupe.join("Ann"), troupe.join("Bob")
  give("Ann", "reed_helm")
  troupe.run { op = "grant", item = "pelt", zone = "town", position = { 0, 0, 0 } }
  local horse = troupe.run { op = "spawn", template = "horse", zone = "town" }.character
  if event == "trade" then bob:does("trade Ann; offer 5 gold; accept") end
  ann:does(places[event] or "stop")
  ann:messages()
  return ann, function()
    local now = troupe.character("Ann")
    return { now.zone, now.sheet, now.look.state.seat, troupe.character(horse).sheet.vitals, tally() }
  end
end

for event, line in pairs(attempts) do
  troupe.test("a refused " .. event .. " leaves no trace", function()
    local ann, state = prepare(event)
    order("veto", event)
    local before = state()
    troupe.same({ ann:refused(line) }, { "refused", "Not " .. event .. "." })
    troupe.same(state(), before)
    troupe.same(ann:messages(), {})
    order("veto", "")
    ann:does(line)
    troupe.same(#ann:messages(event), 1)
  end)
end

troupe.test("a mistake in a hook refuses the command, but a blow lands without it", function()
  local ann, state = prepare("drop")
  order("fumble", "drop")
  local before = state()
  troupe.same(ann:refused(attempts.drop), "script_error")
  troupe.same(state(), before)
  order("fumble", "blow")
  ann:does(attempts.blow)
  troupe.same({ state()[4].health.now, tally(), ann:messages("blow") }, { 30 - 12, 0, {} })
  troupe.same(#troupe.errors(), 1)
end)

for _, property in ipairs { "veto", "fumble" } do
  troupe.test("a death goes on through a " .. property .. ", and only that hook is undone", function()
    local ann = troupe.join("Ann")
    order(property, "death")
    troupe.run { op = "damage", character = "Ann", amount = 999 }
    troupe.same({ ann:sees("Ann").state.dead, tally(), #ann:messages("blow"), ann:messages("death") },
      { true, 0, 1, {} })
    assert(troupe.errors()[1]:find("^scripts/listeners.lua:1[23]: "), "the log names the line")
  end)
end

troupe.test("hooks run for a backend's ops, and nest to a depth of 8", function()
  local ann = troupe.join("Ann")
  order("veto", "equip")
  local _, refusal = pcall(troupe.run, { op = "equip", character = "Ann", id = give("Ann", "reed_helm") })
  troupe.same(refusal.code, "refused")
  troupe.same(ann:does('call nest {"depth": 8}'), "bottom")
  troupe.same(ann:refused('call nest {"depth": 9}'), "script_error")
end)

troupe.test("an op that a script catches is undone alone", function()
  local ann = troupe.join("Ann")
  troupe.same(ann:does('call try {"op": "pay", "currency": "gold", "from": "Ann", "amount": 51}'), "not_enough")
  order("veto", "unequip")
  troupe.same(ann:does(('call try {"op": "take", "id": "%s"}'):format(ann:sheet().items[1].id)), "refused")
  troupe.same({ #ann:sheet().items, ann:sheet().properties.marks, tally() }, { 3, 2, 0 })
end)

troupe.test("a character is a value, and shows the transaction so far", function()
  local ann = troupe.join("Ann")
  troupe.same(ann:does("call before_and_after"), { { "town", 50, "tunic" }, { "wilds", 60, "bare" } })
end)

troupe.test("JSON comes back as it went, and pairs is sorted", function()
  local ann = troupe.join("Ann")
  troupe.same(ann:does('call echo {"a": [1, 2.5, "x;\\"y"], "b": {"c": true}}'),
    { a = { 1, 2.5, 'x;"y' }, b = { c = true } })
  troupe.same(ann:does("call order"), "3 apple fig pear")
  troupe.same(ann:refused("call nothing"), "not_found")
  troupe.same(ann:refused('call ops [{"op": "grant", "character": "Ann", "itme": "pelt"}]'), "bad_request")
end)

troupe.test("a death's hooks get their whole budget in a busy tick, and still see who was despawned", function()
  local bob, lines = troupe.join("Bob", { template = "rogue" }), {}
  for at = 1, 40 do
    local horse = troupe.run { op = "spawn", template = "horse", zone = "town" }.character
    lines[at] = ('{"op": "apply_effect", "character": "%s", "effect": "poison", "source": "Bob"}'):format(horse)
  end
  bob:does("call ops [" .. table.concat(lines, ",") .. "]")
  troupe.wait(4)
  troupe.same({ tally(), troupe.near("Bob", 1) }, { 40 * 200, {} })
end)

troupe.test("no player passes for the backend or the server", function()
  local ann = troupe.join("Ann")
  for name, handle in pairs { api = "Api", server = "Server" } do
    troupe.join(name):does("drop sword")
    troupe.same({ heard(ann, "created")[1].actor, heard(ann, "drop")[1].actor }, { handle, handle })
  end
end)

troupe.test("a script reads the time, a file's list and a client's entity", function()
  local ann = troupe.join("Ann")
  local before = ann:does("call time")
  troupe.wait(60)
  troupe.same(math.floor(ann:does("call time") - before), 60)
  troupe.same(ann:does("call rewards"), { "pelt" })
  local cart = troupe.run { op = "spawn", template = "cart", zone = "town" }.character
  ann:does("ride Cart")
  troupe.same(troupe.character(ann:sees("Ann").state.mount.entity).handle, cart)
end)
