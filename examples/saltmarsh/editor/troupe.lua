---@meta
-- For the Lua language server, which then completes and checks `troupe`. Troupe does not load it.

---A character's name, or a creature's handle such as "#17".
---@alias troupe.Who string
---@alias troupe.Position [number, number, number]
---@alias troupe.Properties table<string, integer|string|boolean>

---@alias troupe.EventName "equip"|"unequip"|"drop"|"take"|"put"|"ride"|"trade"|"verb"|"blow"|"enter"
---| "created"|"joined"|"left"|"death"|"effect_ended"|"zone_opened"

---@alias troupe.OpName "grant"|"take"|"transfer"|"equip"|"unequip"|"edit_item"|"set_base"|"add_base"
---| "apply_effect"|"remove_effect"|"add_tag"|"remove_tag"|"damage"|"restore"|"restyle"|"teleport"|"pay"
---| "set"|"add"|"expect"|"message"|"schedule"|"spawn"|"despawn"|"command"|"hide"|"call"|"emit"

---@class troupe.Op
---@field op troupe.OpName
---@field [string] any

---@class troupe.Item
---@field id string
---@field key string
---@field name string
---@field count integer
---@field properties? troupe.Properties
---@field slot? string Set while it is worn
---@field durability? integer
---@field bound? boolean

---@class troupe.Offer
---@field items troupe.Item[]
---@field money table<string, integer>

---@class troupe.Event
---@field character troupe.Who Every event has one but zone_opened
---@field actor string Who began the transaction: a character, "api" or "server"
---@field zone string For enter, the zone beyond the door
---@field instance? string
---@field item troupe.Item For equip, unequip, drop, take and put, and the verb of an item
---@field target troupe.Who For ride and trade, and a verb that is aimed
---@field source? troupe.Who For blow, death and effect_ended
---@field amount integer For blow
---@field seat string For ride
---@field verb string
---@field effect string
---@field fixture? string
---@field offer troupe.Offer For trade
---@field target_offer troupe.Offer

---@class troupe.Sheet
---@field name string
---@field body string
---@field attributes table<string, {base: number, effective: number}>
---@field vitals table<string, {now: integer, max: integer}>
---@field effects {key: string, seconds: number?, stacks: integer}[]
---@field tags string[]
---@field currencies table<string, integer>
---@field properties troupe.Properties
---@field cooldowns table<string, number>
---@field items troupe.Item[]
---@field weight number

---@class troupe.Character
---@field name string
---@field handle troupe.Who
---@field account? string
---@field npc boolean
---@field id? string It outlasts a rename. A creature has none.
---@field resident boolean
---@field creature boolean
---@field online boolean
---@field hidden boolean
---@field zone string
---@field instance? string
---@field position troupe.Position
---@field sheet troupe.Sheet
---@field look table

troupe = {}

---Runs `hook` inside the transaction that causes the event.
---@param event troupe.EventName
---@param hook fun(e: troupe.Event): (number|string)?
function troupe.on(event, hook) end

---What `call NAME [JSON]` runs. What it returns is the reply's result.
---@param name string
---@param handler fun(who: troupe.Who, args: any): any
function troupe.command(name, handler) end

---What the op `schedule` runs. The owner is a character, or a zone's key.
---@param name string
---@param handler fun(owner: string, args: any)
function troupe.timer(name, handler) end

---Gives the op's result, or raises its refusal as `{code, message}`.
---@param op troupe.Op
---@return table
function troupe.run(op) end

---Undoes the whole transaction. No pcall catches it.
---@param message string
function troupe.refuse(message) end

---@param who troupe.Who|integer A number is an entity
---@return troupe.Character
function troupe.character(who) end

---@param key string
---@param instance? string
---@return {key: string, instance: string?, properties: troupe.Properties, characters: troupe.Who[]}
function troupe.zone(key, instance) end

---The others within that distance, nearest first, without those who are hidden.
---@param who troupe.Who|integer
---@param metres number
---@return troupe.Who[]
function troupe.near(who, metres) end

---Its entry in the catalog, with its `data`, or nil.
---@param kind "item"|"effect"|"tag"|"currency"|"property"
---@param key string
---@return table?
function troupe.definition(kind, key) end

---Both ends are included.
---@param low integer
---@param high integer
---@return integer
function troupe.random(low, high) end

---Marks a table as a list, so that an empty one becomes [] and not {}.
---@generic T
---@param elements? T[]
---@return T[]
function troupe.list(elements) end

---Seconds since 1970, as timers count them.
---@return number
function troupe.now() end

function troupe.log(...) end

-- The rest are only for tests.

---@class troupe.Player
---@field name string
---@field does fun(self: troupe.Player, line: string): any
---@field refused fun(self: troupe.Player, line: string): string, string
---@field sees fun(self: troupe.Player, other: troupe.Who): table?
---@field messages fun(self: troupe.Player, topic: string?): {topic: string, data: any}[]
---@field sheet fun(self: troupe.Player): troupe.Sheet
---@field leave fun(self: troupe.Player)

---@param name string
---@param body fun()
function troupe.test(name, body) end

---@param name string
---@param options? {template: string?, account: string?, stats: table?, skills: table?, choices: table?}
---@return troupe.Player
function troupe.join(name, options) end

---@param seconds number
function troupe.wait(seconds) end

---Crashes the server, and starts it again.
function troupe.restart() end

---Fails unless the two are equal, tables included.
function troupe.same(actual, expected) end

---Takes the errors that scripts have logged, which would otherwise fail the test.
---@return string[]
function troupe.errors() end
