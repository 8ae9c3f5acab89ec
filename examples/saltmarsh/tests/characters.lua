local h = require "helpers"

troupe.test("there are three classes, each with its own stats", function()
  local ann, bob, cat = h.join("Ann", "warrior"), h.join("Bob", "rogue"), h.join("Cat", "mage")
  troupe.same({ h.attribute(ann, "str"), h.attribute(bob, "dex"), h.attribute(cat, "int") }, { 30, 30, 35 })
  troupe.same(ann:sees("Bob").state.tags, { "rogue" })
end)

troupe.test("experience brings levels, and those nearby hear of it", function()
  local ann = h.join("Ann")
  h.meet_wolf(ann)
  ann:does("attack Wolf; attack Wolf; attack Wolf")
  troupe.same(ann:sheet().properties.experience, 100)
  troupe.same(h.attribute(ann, "level"), 2)
  troupe.same(ann:sheet().vitals.health.max, 60)
  troupe.same(ann:messages("level_up")[1].data, { who = "Ann", level = 2 })
end)

troupe.test("gold changes hands in a trade", function()
  local ann, bob = h.join("Ann"), h.join("Bob")
  ann:does("trade Bob; offer 20 gold; accept")
  bob:does("accept")
  troupe.same({ h.gold(ann), h.gold(bob) }, { 30, 70 })
end)

troupe.test("critical hits come from dexterity and luck together", function()
  local bob = h.join("Bob", "rogue")
  troupe.same(h.attribute(bob, "crit"), 15)
  troupe.run { op = "set_base", character = "Bob", attribute = "dex", value = 40 }
  troupe.run { op = "set_base", character = "Bob", attribute = "luck", value = 100 }
  local wolf = h.meet_wolf(bob)
  bob:does("attack Wolf")
  troupe.same(h.health(wolf), 35 - 2 * 7)
  troupe.same(#bob:messages("critical"), 1)
end)

troupe.test("the barber cuts hair for a fee", function()
  local ann, bob = h.join("Ann"), h.join("Bob")
  troupe.same(ann:refused('call barber {"hair": "braid"}'), "refused")
  ann:does('goto chair; call barber {"hair": "braid"}')
  troupe.same(bob:sees("Ann").appearance.regions.head.hair, "braid")
  ann:refused('call barber {"hair": "antlers"}')
  troupe.same(h.gold(ann), 45)
end)

troupe.test("others see a guild tag and a health bar", function()
  local ann, bob = h.join("Ann"), h.join("Bob")
  ann:does('call guild {"name": "Reeds"}')
  troupe.run { op = "damage", character = "Ann", amount = 10 }
  local seen = bob:sees("Ann").state
  troupe.same(seen.properties, { guild = "Reeds" })
  troupe.same(seen.vitals, { health = 80 })
end)
