using System.Collections.Generic;

namespace Troupe;

/// <summary>The player's own character.</summary>
public sealed class Sheet(JsonData json) : View(json)
{
    public string Name { get; } = json.Text("name");
    public string Title { get; } = json.Text("title");
    public string Body { get; } = json.Text("body");
    public double Weight { get; } = json.Number("weight");
    public double? Capacity { get; } = json.NumberOrNull("capacity");
    public bool Overloaded { get; } = json.Flag("overloaded");
    public IReadOnlyDictionary<string, AttributeValue> Attributes { get; } = json.Map("attributes", each => new AttributeValue(each));
    public IReadOnlyDictionary<string, Vital> Vitals { get; } = json.Map("vitals", each => new Vital(each));
    public IReadOnlyList<Effect> Effects { get; } = json.List("effects", each => new Effect(each));
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
    public IReadOnlyDictionary<string, long> Currencies { get; } = json.Wholes("currencies");
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
    /// <summary>Seconds left, by the verb's group or else its key.</summary>
    public IReadOnlyDictionary<string, double> Cooldowns { get; } = json.Numbers("cooldowns");
    public double? SpeedPercent { get; } = json.NumberOrNull("speed_percent");
    public IReadOnlyList<Item> Items { get; } = json.List("items", each => new Item(each));
}

public sealed class AttributeValue(JsonData json) : View(json)
{
    public double Base { get; } = json.Number("base");
    public double Effective { get; } = json.Number("effective");
    public IReadOnlyList<AppliedModifier> Modifiers { get; } = json.List("modifiers", each => new AppliedModifier(each));
}

public sealed class AppliedModifier(JsonData json) : View(json)
{
    public string Source { get; } = json.Text("source");
    public double Flat { get; } = json.NumberOrNull("flat") ?? 0;
    public double Percent { get; } = json.NumberOrNull("percent") ?? 0;
}

public sealed class Modifier(JsonData json) : View(json)
{
    public string Attribute { get; } = json.Text("attribute");
    public double Flat { get; } = json.NumberOrNull("flat") ?? 0;
    public double Percent { get; } = json.NumberOrNull("percent") ?? 0;
}

public sealed class Vital(JsonData json) : View(json)
{
    public int Now { get; } = json.Count("now");
    public int Max { get; } = json.Count("max");
}

public sealed class Effect(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    /// <summary>Null if only an item gives it.</summary>
    public double? Seconds { get; } = json.NumberOrNull("seconds");
    public int Stacks { get; } = json.CountOrNull("stacks") ?? 1;
    /// <summary>The id of an item that gives it.</summary>
    public string? Item { get; } = json.TextOrNull("item");
    /// <summary>Another of its group counts instead.</summary>
    public bool Outranked { get; } = json.Flag("outranked");
}

public sealed class Item(JsonData json) : View(json)
{
    public string Id { get; } = json.Text("id");
    public string Key { get; } = json.Text("key");
    public string Name { get; } = json.Text("name");
    public int Count { get; } = json.Count("count");
    /// <summary>Where it is worn.</summary>
    public string? Slot { get; } = json.TextOrNull("slot");
    /// <summary>Worn, but its requirements are not met.</summary>
    public bool Dormant { get; } = json.Flag("dormant");
    public Dormancy? Why { get; } = json.Optional("why", found => new Dormancy(found));
    /// <summary>The id of its container, or "root".</summary>
    public string? In { get; } = json.TextOrNull("in");
    public IReadOnlyList<Modifier> Modifiers { get; } = json.List("modifiers", each => new Modifier(each));
    public Rgb? Dye { get; } = json.Find("dye")?.AsRgb();
    public string? Condition { get; } = json.TextOrNull("condition");
    public string? SplitFrom { get; } = json.TextOrNull("split_from");
    /// <summary>Its definition has left the content.</summary>
    public bool Inert { get; } = json.Flag("inert");
    public bool Bound { get; } = json.Flag("bound");
    /// <summary>The points that it has left, if it can wear out.</summary>
    public int? Durability { get; } = json.CountOrNull("durability");
    /// <summary>The key of the item that it is drawn as, or "none".</summary>
    public string? LooksLike { get; } = json.TextOrNull("looks_like");
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
}

public sealed class Dormancy(JsonData json) : View(json)
{
    public string Error { get; } = json.Text("error");
    public string Message { get; } = json.Text("message");
}

/// <summary>An open trade.</summary>
public sealed class Offers(JsonData json) : View(json)
{
    public string Partner { get; } = json.Text("partner");
    public long Revision { get; } = json.Whole("revision");
    public IReadOnlyList<Item> Mine { get; } = json.List("mine", each => new Item(each));
    public IReadOnlyList<Item> Theirs { get; } = json.List("theirs", each => new Item(each));
    public bool IAccepted { get; } = json.Flag("i_accepted");
    public bool TheyAccepted { get; } = json.Flag("they_accepted");
    public IReadOnlyDictionary<string, long> MyMoney { get; } = json.Wholes("my_money");
    public IReadOnlyDictionary<string, long> TheirMoney { get; } = json.Wholes("their_money");
}

public sealed class Chest(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    /// <summary>"zone", "character" or "account".</summary>
    public string Owner { get; } = json.Text("owner");
    public int MaxItems { get; } = json.Count("max_items");
    public double MaxWeight { get; } = json.Number("max_weight");
    public IReadOnlyList<Item> Items { get; } = json.List("items", each => new Item(each));
}
