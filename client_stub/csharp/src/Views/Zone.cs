using System.Collections.Generic;

namespace Troupe;

public sealed class Zone(JsonData json) : View(json)
{
    public string Key { get; } = json.Text("key");
    public string Name { get; } = json.Text("name");
    /// <summary>"simulated" or "reported".</summary>
    public string Movement { get; } = json.Text("movement");
    public ZoneBounds Bounds { get; } = new(json.Need("bounds"));
    /// <summary>Later ones lie over earlier ones.</summary>
    public IReadOnlyList<TerrainArea> Areas { get; } = json.List("areas", each => new TerrainArea(each));
    public Vec3 Spawn { get; } = json.Need("spawn").AsVec3();
    public double ViewRadius { get; } = json.Number("view_radius");
    public bool Pvp { get; } = json.Flag("pvp");
    public IReadOnlyList<Fixture> Fixtures { get; } = json.List("fixtures", each => new Fixture(each));
}

public sealed class ZoneBounds(JsonData json) : View(json)
{
    public Corner From { get; } = json.Need("from").AsCorner();
    public Corner To { get; } = json.Need("to").AsCorner();
}

public sealed class TerrainArea(JsonData json) : View(json)
{
    public Corner From { get; } = json.Need("from").AsCorner();
    public Corner To { get; } = json.Need("to").AsCorner();
    /// <summary>"ground", "wall" or "water".</summary>
    public string Terrain { get; } = json.Text("terrain");
}

public sealed class Fixture(JsonData json) : View(json)
{
    public ulong Entity { get; } = json.Need("entity").AsEntity();
    public string Key { get; } = json.Text("key");
    /// <summary>"seat", "prop", "node", "station", "chest" or "door".</summary>
    public string Kind { get; } = json.Text("kind");
    public Vec3 Position { get; } = json.Need("position").AsVec3();
    public double Yaw { get; } = json.Number("yaw");
    public string? Role { get; } = json.TextOrNull("role");
    /// <summary>The zone beyond a door.</summary>
    public string? To { get; } = json.TextOrNull("to");
    /// <summary>Of a chest.</summary>
    public string? Owner { get; } = json.TextOrNull("owner");
    public ContainerLimits? Container { get; } = json.Optional("container", found => new ContainerLimits(found));
    public JsonData Data { get; } = json["data"];
}

public sealed class ContainerLimits(JsonData json) : View(json)
{
    public int MaxItems { get; } = json.Count("max_items");
    public double MaxWeight { get; } = json.Number("max_weight");
    /// <summary>If there are any, it takes only items that have one of these tags.</summary>
    public IReadOnlyList<string> Accepts { get; } = json.Texts("accepts");
    public bool CountsAsWorn { get; } = json.Flag("counts_as_worn");
}

/// <summary>An item on the ground, or a prop that nobody carries.</summary>
public sealed class Thing(JsonData json) : View(json)
{
    public ulong Entity { get; } = json.Need("entity").AsEntity();
    /// <summary>"item" or "prop".</summary>
    public string Kind { get; } = json.Text("kind");
    public string? Id { get; } = json.TextOrNull("id");
    public string Key { get; } = json.Text("key");
    public int Count { get; } = json.Count("count");
    public Vec3 Position { get; } = json.Need("position").AsVec3();
}
