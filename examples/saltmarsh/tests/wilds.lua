local h = require "helpers"

local den = { 8, 0, 6 }

troupe.test("a wolf chases whoever hit it", function()
  local ann = h.join("Ann")
  local wolf = h.meet_wolf(ann)
  ann:does("attack Wolf; goto 0 10")
  local before = h.health("Ann")
  troupe.wait(4)
  troupe.same(troupe.near("Ann", 2), { wolf })
  assert(h.health("Ann") < before, "it has bitten")
end)

troupe.test("a wolf drops rolled loot, and comes back at its den", function()
  local ann = h.join("Ann")
  local wolf = h.meet_wolf(ann)
  ann:does("attack Wolf; goto 2 2; wait 40; attack Wolf; attack Wolf; take pelt")
  local pelts, coins = h.item(ann, "pelt").count, h.gold(ann) - 50
  assert(pelts >= 1 and pelts <= 3 and coins >= 2 and coins <= 6, "the loot is within its rolls")
  assert(troupe.character(wolf).position[1] < 5, "it died away from its den")
  troupe.wait(5)
  troupe.same(troupe.character(wolf).position, den)
  troupe.same(h.health(wolf), 35)
end)

troupe.test("each party has its own crypt, which closes behind it", function()
  local ann, bob, cat = h.join("Ann"), h.join("Bob"), h.join("Cat")
  troupe.same(bob:refused("call join"), "refused")
  ann:does('call invite {"who": "Bob"}')
  bob:does("call join")
  troupe.same(bob:refused("call join"), "refused")
  for _, player in ipairs { ann, bob, cat } do
    player:does("goto gate; enter gate; goto barrow; enter barrow")
  end
  troupe.same(troupe.character("Bob").instance, troupe.character("Ann").instance)
  troupe.same(ann:sees("Bob").name, "Bob")
  troupe.same(cat:sees("Ann"), nil)
  troupe.same(#troupe.zone("crypt", troupe.character("Cat").id).characters, 2)

  cat:leave()
  troupe.wait(6)
  h.join("Cat")
  troupe.same(troupe.character("Cat").zone, "wilds")
end)
