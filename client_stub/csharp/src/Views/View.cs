using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;

namespace Troupe;

/// <summary>A typed copy of some of the library's JSON, which never changes. Each property is the field of that name.</summary>
public abstract class View(JsonData json)
{
    /// <summary>What it was made from, with any fields that a newer library adds.</summary>
    public JsonData Json { get; } = json;

    public override string ToString() => Json.ToString();
}

/// <summary>
/// How views read their fields, without reflection, which IL2CPP's stripping would break.
/// The library leaves out many a field that is false or empty, so a flag, a list or a map may be absent.
/// </summary>
internal static class Fields
{
    public static JsonData? Find(this JsonData json, string key) => json[key] is { Kind: not JsonKind.Null } found ? found : null;

    public static JsonData Need(this JsonData json, string key) =>
        json.Find(key) ?? throw new InvalidOperationException($"The JSON has no \"{key}\".");

    public static T? Optional<T>(this JsonData json, string key, Func<JsonData, T> make) where T : class =>
        json.Find(key) is JsonData found ? make(found) : null;

    public static string Text(this JsonData json, string key) => json.Need(key).AsText();

    public static string? TextOrNull(this JsonData json, string key) => json.Find(key)?.AsText();

    public static double Number(this JsonData json, string key) => json.Need(key).AsNumber();

    public static double? NumberOrNull(this JsonData json, string key) => json.Find(key)?.AsNumber();

    public static long Whole(this JsonData json, string key) => json.Need(key).AsWhole();

    public static int Count(this JsonData json, string key) => json.Need(key).AsCount();

    public static int? CountOrNull(this JsonData json, string key) => json.Find(key)?.AsCount();

    public static bool Flag(this JsonData json, string key) => json.Find(key)?.AsFlag() ?? false;

    public static ulong Hex(this JsonData json, string key) =>
        ulong.Parse(json.Text(key), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture);

    public static IReadOnlyList<T> List<T>(this JsonData json, string key, Func<JsonData, T> make) =>
        json.Find(key)?.AsList().Select(make).ToArray() ?? [];

    public static IReadOnlyList<string> Texts(this JsonData json, string key) => json.List(key, text => text.AsText());

    public static IReadOnlyDictionary<string, T> Map<T>(this JsonData json, string key, Func<JsonData, T> make) =>
        json.Find(key)?.AsMap().ToDictionary(entry => entry.Key, entry => make(entry.Value)) ?? [];

    public static IReadOnlyDictionary<string, JsonData> Map(this JsonData json, string key) => json.Map(key, value => value);

    public static IReadOnlyDictionary<string, double> Numbers(this JsonData json, string key) => json.Map(key, value => value.AsNumber());

    public static IReadOnlyDictionary<string, long> Wholes(this JsonData json, string key) => json.Map(key, value => value.AsWhole());

    public static int AsCount(this JsonData json) => checked((int)json.AsWhole());

    public static ulong AsEntity(this JsonData json) =>
        ulong.Parse(json.Kind == JsonKind.Text ? json.AsText() : json.ToString(), CultureInfo.InvariantCulture);

    public static Vec3 AsVec3(this JsonData json) => new(json.Part(0), json.Part(1), json.Part(2));

    public static Quat AsQuat(this JsonData json) => new(json.Part(0), json.Part(1), json.Part(2), json.Part(3));

    public static Rgb AsRgb(this JsonData json) => new((byte)json.Part(0), (byte)json.Part(1), (byte)json.Part(2));

    public static Corner AsCorner(this JsonData json) => new((int)json.Part(0), (int)json.Part(1));

    private static double Part(this JsonData json, int index) => json.AsList()[index].AsNumber();
}
