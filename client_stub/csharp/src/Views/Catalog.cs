using System.Collections.Generic;
using System.Linq;

namespace Troupe;

/// <summary>The content's definitions, with the names that a pack gives their fields.</summary>
public sealed class Catalog(JsonData json) : View(json)
{
    public ulong Hash { get; } = json.Hex("hash");
    public IReadOnlyList<EmoteDefinition> Emotes { get; } = json.List("emotes", each => new EmoteDefinition(each));
    public IReadOnlyList<VerbDefinition> Verbs { get; } = json.List("verbs", each => new VerbDefinition(each));
    public IReadOnlyList<ItemDefinition> Items { get; } = json.List("items", each => new ItemDefinition(each));
    public IReadOnlyList<BodyDefinition> Bodies { get; } = json.List("bodies", each => new BodyDefinition(each));
    public IReadOnlyList<TemplateDefinition> Templates { get; } = json.List("templates", each => new TemplateDefinition(each));
    public IReadOnlyList<NamedDefinition> Zones { get; } = json.List("zones", each => new NamedDefinition(each));
    public IReadOnlyList<AttributeDefinition> Attributes { get; } = json.List("attributes", each => new AttributeDefinition(each));
    public IReadOnlyList<VitalDefinition> Vitals { get; } = json.List("vitals", each => new VitalDefinition(each));
    public IReadOnlyList<EffectDefinition> Effects { get; } = json.List("effects", each => new EffectDefinition(each));
    public IReadOnlyList<TagDefinition> Tags { get; } = json.List("tags", each => new TagDefinition(each));
    public IReadOnlyList<CurrencyDefinition> Currencies { get; } = json.List("currencies", each => new CurrencyDefinition(each));
    public IReadOnlyList<PropertyDefinition> Properties { get; } = json.List("properties", each => new PropertyDefinition(each));
    public IReadOnlyList<SetDefinition> Sets { get; } = json.List("sets", each => new SetDefinition(each));
    /// <summary>This and the next three list only the definitions that have data.</summary>
    public IReadOnlyList<NamedDefinition> Residents { get; } = json.List("residents", each => new NamedDefinition(each));
    public IReadOnlyList<NamedDefinition> Crowd { get; } = json.List("crowd", each => new NamedDefinition(each));
    public IReadOnlyList<Definition> States { get; } = json.List("states", each => new Definition(each));
    public IReadOnlyList<Definition> AnimationSets { get; } = json.List("animation_sets", each => new Definition(each));
}

public class Definition(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    /// <summary>The studio's own values, as the pack wrote them.</summary>
    public JsonData Data { get; } = json["data"];
}

public class NamedDefinition(JsonData json) : Definition(json)
{
    public string Name { get; } = json.Text("name");
}

public sealed class EmoteDefinition(JsonData json) : Definition(json)
{
    public bool Held { get; } = json.Flag("held");
}

public sealed class VerbDefinition(JsonData json) : NamedDefinition(json)
{
    public string Kind { get; } = json.Text("kind");
    public double Duration { get; } = json.Number("duration");
    public double Reach { get; } = json.Number("reach");
    public bool AtOnce { get; } = json.Flag("at_once");
    public bool WhileMoving { get; } = json.Flag("while_moving");
    public bool Hostile { get; } = json.Flag("hostile");
    public string? Tool { get; } = json.TextOrNull("tool");
    public string? Station { get; } = json.TextOrNull("station");
    public IReadOnlyDictionary<string, double> Requires { get; } = json.Numbers("requires");
    public IReadOnlyList<string> Needs { get; } = json.Texts("needs");
    public IReadOnlyList<string> BarredBy { get; } = json.Texts("barred_by");
    public double Cooldown { get; } = json.NumberOrNull("cooldown") ?? 0;
    public string? CooldownGroup { get; } = json.TextOrNull("cooldown_group");
    public IReadOnlyDictionary<string, double> Costs { get; } = json.Numbers("costs");
    /// <summary>Each is a number, or a formula as text.</summary>
    public IReadOnlyDictionary<string, JsonData> Restores { get; } = json.Map("restores");
    public IReadOnlyDictionary<string, int> Consumes { get; } = json.Map("consumes", Fields.AsCount);
    public IReadOnlyDictionary<string, int> Gives { get; } = json.Map("gives", Fields.AsCount);
    public IReadOnlyDictionary<string, long> Pays { get; } = json.Wholes("pays");
    public IReadOnlyDictionary<string, long> Earns { get; } = json.Wholes("earns");
    /// <summary>A number, or a formula as text.</summary>
    public JsonData Damage { get; } = json["damage"];
    public double AbsorbPercent { get; } = json.NumberOrNull("absorb_percent") ?? 0;
    public string? Effect { get; } = json.TextOrNull("effect");
}

public sealed class ItemDefinition(JsonData json) : NamedDefinition(json)
{
    public double Weight { get; } = json.Number("weight");
    public IReadOnlyList<string> Slots { get; } = json.Texts("slots");
    public int MaxStack { get; } = json.Count("max_stack");
    public IReadOnlyList<string> Blocks { get; } = json.Texts("blocks");
    public IReadOnlyDictionary<string, double> Requires { get; } = json.Numbers("requires");
    /// <summary>Tags that its wearer must have.</summary>
    public IReadOnlyList<string> Needs { get; } = json.Texts("needs");
    public IReadOnlyList<Modifier> Modifiers { get; } = json.List("modifiers", each => new Modifier(each));
    public IReadOnlyList<string> Effects { get; } = json.Texts("effects");
    public IReadOnlyList<string> Sets { get; } = json.Texts("sets");
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
    public IReadOnlyList<string> Tools { get; } = json.Texts("tools");
    public double Damage { get; } = json.NumberOrNull("damage") ?? 0;
    /// <summary>The key of a verb.</summary>
    public string? Use { get; } = json.TextOrNull("use");
    /// <summary>"pickup" or "equip".</summary>
    public string? Bound { get; } = json.TextOrNull("bound");
    public int? Durability { get; } = json.CountOrNull("durability");
    public Wear? Wear { get; } = json.Optional("wear", found => new Wear(found));
    public ContainerLimits? Container { get; } = json.Optional("container", found => new ContainerLimits(found));
}

public sealed class Wear(JsonData json) : View(json)
{
    public int Use { get; } = json.Count("use");
    public int Blow { get; } = json.Count("blow");
}

public sealed class BodyDefinition(JsonData json) : NamedDefinition(json)
{
    /// <summary>The options of each choice.</summary>
    public IReadOnlyDictionary<string, IReadOnlyList<string>> Looks { get; } =
        json.Map<IReadOnlyList<string>>("looks", options => options.AsList().Select(option => option.AsText()).ToArray());
    public IReadOnlyList<BodySeat> Seats { get; } = json.List("seats", each => new BodySeat(each));
}

public sealed class BodySeat(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    public string Role { get; } = json.Text("role");
    public Vec3 Offset { get; } = json.Need("offset").AsVec3();
    public bool Steers { get; } = json.Flag("steers");
}

public sealed class TemplateDefinition(JsonData json) : Definition(json)
{
    public string Body { get; } = json.Text("body");
    public bool Playable { get; } = json.Flag("playable");
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
    public IReadOnlyDictionary<string, long> Currencies { get; } = json.Wholes("currencies");
}

public sealed class AttributeDefinition(JsonData json) : NamedDefinition(json)
{
    /// <summary>"stat", "skill" or "derived".</summary>
    public string Kind { get; } = json.Text("kind");
    public double Max { get; } = json.Number("max");
    public double Base { get; } = json.NumberOrNull("base") ?? 0;
    public double? MaxBase { get; } = json.NumberOrNull("max_base");
    public bool AtCreation { get; } = json.Flag("at_creation");
    /// <summary>Of a derived one: text, or a factor for each attribute.</summary>
    public JsonData Formula { get; } = json["formula"];
}

public sealed class VitalDefinition(JsonData json) : NamedDefinition(json)
{
    /// <summary>The key of an attribute.</summary>
    public string Maximum { get; } = json.Text("maximum");
    /// <summary>A number, or a formula as text.</summary>
    public JsonData RegenAmount { get; } = json["regen_amount"];
    public double RegenPeriod { get; } = json.Number("regen_period");
    public bool Public { get; } = json.Flag("public");
}

public sealed class EffectDefinition(JsonData json) : NamedDefinition(json)
{
    public double Seconds { get; } = json.Number("seconds");
    public int MaxStacks { get; } = json.Count("max_stacks");
    public IReadOnlyList<Modifier> Modifiers { get; } = json.List("modifiers", each => new Modifier(each));
    public string? Group { get; } = json.TextOrNull("group");
    public int Rank { get; } = json.CountOrNull("rank") ?? 0;
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
    public IReadOnlyList<string> BarredBy { get; } = json.Texts("barred_by");
    public double Period { get; } = json.NumberOrNull("period") ?? 0;
    /// <summary>A number, or a formula as text.</summary>
    public JsonData Damage { get; } = json["damage"];
    public IReadOnlyDictionary<string, JsonData> Restores { get; } = json.Map("restores");
    public bool Public { get; } = json.Flag("public");
    public bool Offline { get; } = json.Flag("offline");
}

public sealed class TagDefinition(JsonData json) : NamedDefinition(json)
{
    public bool Public { get; } = json.Flag("public");
    public IReadOnlyList<string> Prevents { get; } = json.Texts("prevents");
}

public sealed class CurrencyDefinition(JsonData json) : NamedDefinition(json)
{
    public long Max { get; } = json.Whole("max");
}

public sealed class PropertyDefinition(JsonData json) : NamedDefinition(json)
{
    public string On { get; } = json.Text("on");
    public string Type { get; } = json.Text("type");
    public string Audience { get; } = json.Text("audience");
    public JsonData Default { get; } = json["default"];
}

public sealed class SetDefinition(JsonData json) : NamedDefinition(json)
{
    public IReadOnlyList<string> Items { get; } = json.Texts("items");
    public IReadOnlyList<SetBonus> Bonuses { get; } = json.List("bonuses", each => new SetBonus(each));
}

public sealed class SetBonus(JsonData json) : View(json)
{
    public int Pieces { get; } = json.Count("pieces");
    public IReadOnlyList<Modifier> Modifiers { get; } = json.List("modifiers", each => new Modifier(each));
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
}
