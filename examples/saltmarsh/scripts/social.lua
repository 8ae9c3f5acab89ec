local ask = require "lib.ask"

troupe.command("say", function(who, args)
  local text = ask.text(args, "text", 200)
  troupe.run { op = "message", near = who, topic = "bubble", data = { who = who, text = text } }
end)

troupe.command("guild", function(who, args)
  troupe.run { op = "set", character = who, property = "guild", value = ask.text(args, "name", 24) }
end)

-- A sheet holds secrets, so the answer has only what it names.
troupe.command("inspect", function(who, args)
  local other = ask.nearby(who, ask.field(args, "who", "string"), 10)
  local gear = {}
  for _, item in ipairs(troupe.character(other).sheet.items) do
    if item.slot then
      gear[item.slot] = { name = item.name, maker = item.properties and item.properties.maker }
    end
  end
  return gear
end)

local function hold_out_hand(who, to_id)
  troupe.run { op = "set", character = who, property = "hand_held_out_to", value = to_id }
end

local function shake_hands(who, other)
  local from, to = troupe.character(who).position, troupe.character(other).position
  local yaw = math.deg(math.atan(to[1] - from[1], to[3] - from[3]))
  hold_out_hand(who, "")
  troupe.run { op = "command", character = who, line = ("face %.1f; emote handshake"):format(yaw) }
end

-- It takes two: the first to ask only holds out a hand.
troupe.command("shake", function(who, args)
  local other = ask.player_nearby(who, args)
  if troupe.character(other).sheet.properties.hand_held_out_to == troupe.character(who).id then
    shake_hands(who, other)
    shake_hands(other, who)
  else
    hold_out_hand(who, troupe.character(other).id)
    troupe.run { op = "message", to = other, topic = "hand", data = { who = who } }
  end
end)
