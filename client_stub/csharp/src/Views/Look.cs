using System.Collections.Generic;
using System.Linq;

namespace Troupe;

/// <summary>One character at one tick: the same for its owner and for every observer.</summary>
public sealed class Look(JsonData json) : View(json)
{
    public string Name { get; } = json.Text("name");
    public PublicState State { get; } = new(json.Need("state"));
    public Appearance Appearance { get; } = new(json.Need("appearance"));
    public Activity Activity { get; } = new(json.Need("activity"));
}

public sealed class PublicState(JsonData json) : View(json)
{
    public Vec3 Position { get; } = json.Need("position").AsVec3();
    public double Yaw { get; } = json.Number("yaw");
    public double Heading { get; } = json.Number("heading");
    public double Speed { get; } = json.Number("speed");
    public double Head { get; } = json.Number("head");
    public double HeadYaw { get; } = json.Number("head_yaw");
    public string Stance { get; } = json.Text("stance");
    /// <summary>The key of a fixture, or of a seat on its mount.</summary>
    public string? Seat { get; } = json.TextOrNull("seat");
    public Mount? Mount { get; } = json.Optional("mount", found => new Mount(found));
    public bool Carrying { get; } = json.Flag("carrying");
    public bool Swimming { get; } = json.Flag("swimming");
    public bool Guard { get; } = json.Flag("guard");
    public bool Airborne { get; } = json.Flag("airborne");
    public bool Dead { get; } = json.Flag("dead");
    public bool Corpse { get; } = json.Flag("corpse");
    /// <summary>Whole percents.</summary>
    public IReadOnlyDictionary<string, int> Vitals { get; } = json.Map("vitals", Fields.AsCount);
    public IReadOnlyList<string> Effects { get; } = json.Texts("effects");
    public IReadOnlyList<string> Tags { get; } = json.Texts("tags");
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
    /// <summary>Of a body that has seats.</summary>
    public double? SpeedPercent { get; } = json.NumberOrNull("speed_percent");
}

public sealed class Mount(JsonData json) : View(json)
{
    public ulong Entity { get; } = json.Need("entity").AsEntity();
    public string Body { get; } = json.Text("body");
    public bool Steers { get; } = json.Flag("steers");
}

public sealed class Appearance(JsonData json) : View(json)
{
    /// <summary>Equal for those who are drawn alike, so meshes can be cached by it.</summary>
    public ulong Key { get; } = json.Hex("key");
    public string Body { get; } = json.Text("body");
    public string? State { get; } = json.TextOrNull("state");
    public string Posture { get; } = json.Text("posture");
    public IReadOnlyDictionary<string, string> Looks { get; } = json.Map("looks", text => text.AsText());
    public IReadOnlyDictionary<string, string> LookMeshes { get; } = json.Map("look_meshes", text => text.AsText());
    public IReadOnlyDictionary<string, Rgb> Colors { get; } = json.Map("colors", Fields.AsRgb);
    public double Scale { get; } = json.Number("scale");
    public double ColliderHeight { get; } = json.Number("collider_height");
    /// <summary>Null where nothing is drawn.</summary>
    public IReadOnlyDictionary<string, Region?> Regions { get; } =
        json.Map("regions", region => region.Kind == JsonKind.Null ? null : new Region(region));
    public IReadOnlyList<string> Hidden { get; } = json.Texts("hidden");
    public IReadOnlyList<Attachment> Attachments { get; } = json.List("attachments", each => new Attachment(each));
    public IReadOnlyDictionary<string, IReadOnlyList<TextureLayer>> Textures { get; } =
        json.Map<IReadOnlyList<TextureLayer>>("textures", layers => layers.AsList().Select(layer => new TextureLayer(layer)).ToArray());
}

/// <summary>A worn item's part or a bare mesh. With neither, one of the appearance's look meshes fills it.</summary>
public sealed class Region(JsonData json) : View(json)
{
    public string? Item { get; } = json.TextOrNull("item");
    public string? Part { get; } = json.TextOrNull("part");
    public int? Palette { get; } = json.CountOrNull("palette");
    public Rgb? Dye { get; } = json.Find("dye")?.AsRgb();
    /// <summary>Null for the first of the pack's conditions.</summary>
    public string? Condition { get; } = json.TextOrNull("condition");
    public string? Bare { get; } = json.TextOrNull("bare");
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
}

/// <summary>A rigid piece. Its socket, bone, origin and rotation are null if the body has no socket for the slot.</summary>
public sealed class Attachment(JsonData json) : View(json)
{
    public string Slot { get; } = json.Text("slot");
    public string Item { get; } = json.Text("item");
    public string Mesh { get; } = json.Text("mesh");
    /// <summary>The scale of the mesh.</summary>
    public double Fit { get; } = json.Number("fit");
    public bool Loose { get; } = json.Flag("loose");
    public string? Problem { get; } = json.TextOrNull("problem");
    public string? Socket { get; } = json.TextOrNull("socket");
    public string? Bone { get; } = json.TextOrNull("bone");
    public Vec3? Origin { get; } = json.Find("origin")?.AsVec3();
    public Quat? Rotation { get; } = json.Find("rotation")?.AsQuat();
    /// <summary>Where it hangs instead while the activity is stowed.</summary>
    public StowedPlace? Stowed { get; } = json.Optional("stowed", found => new StowedPlace(found));
    public string Condition { get; } = json.Text("condition");
    public Rgb Dye { get; } = json.Need("dye").AsRgb();
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
}

public sealed class StowedPlace(JsonData json) : View(json)
{
    public string Socket { get; } = json.Text("socket");
    public string Bone { get; } = json.Text("bone");
    public Vec3 Origin { get; } = json.Need("origin").AsVec3();
    public Quat Rotation { get; } = json.Need("rotation").AsQuat();
}

public sealed class TextureLayer(JsonData json) : View(json)
{
    public string Slot { get; } = json.Text("slot");
    public string Item { get; } = json.Text("item");
    public string Texture { get; } = json.Text("texture");
    public string Condition { get; } = json.Text("condition");
    public Rgb Dye { get; } = json.Need("dye").AsRgb();
    public IReadOnlyDictionary<string, JsonData> Properties { get; } = json.Map("properties");
}

public sealed class Activity(JsonData json) : View(json)
{
    /// <summary>Such as "run_fwd".</summary>
    public string State { get; } = json.Text("state");
    /// <summary>The state whose clip is played, after any fallback.</summary>
    public string Played { get; } = json.Text("played");
    public string? Clip { get; } = json.TextOrNull("clip");
    public double Rate { get; } = json.Number("rate");
    public bool Loop { get; } = json.Flag("loop");
    /// <summary>Seconds since a timed state began.</summary>
    public double? Elapsed { get; } = json.NumberOrNull("elapsed");
    /// <summary>Seconds that it lasts.</summary>
    public double? Length { get; } = json.NumberOrNull("length");
    /// <summary>Seconds to blend into this state.</summary>
    public double Fade { get; } = json.Number("fade");
    public double Crossfade { get; } = json.Number("crossfade");
    public UpperActivity? Upper { get; } = json.Optional("upper", found => new UpperActivity(found));
    public bool Stowed { get; } = json.Flag("stowed");
    public string Posture { get; } = json.Text("posture");
    public double Head { get; } = json.Number("head");
    public double HeadYaw { get; } = json.Number("head_yaw");
    /// <summary>For sprites, such as "south_east".</summary>
    public string Facing { get; } = json.Text("facing");
}

/// <summary>A second clip for the spine and above, played at rate 1.</summary>
public sealed class UpperActivity(JsonData json) : View(json)
{
    public string State { get; } = json.Text("state");
    public string Played { get; } = json.Text("played");
    /// <summary>Null if the body has none, and then nothing is layered.</summary>
    public string? Clip { get; } = json.TextOrNull("clip");
    public bool Loop { get; } = json.Flag("loop");
    public double? Elapsed { get; } = json.NumberOrNull("elapsed");
    public double? Length { get; } = json.NumberOrNull("length");
    public double Fade { get; } = json.Number("fade");
}
