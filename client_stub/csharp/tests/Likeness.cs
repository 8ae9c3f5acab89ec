using System.Collections;
using System.Globalization;
using System.Reflection;

namespace Troupe.Tests;

/// <summary>Compares typed values with JSON, field for field, and remembers which properties it has seen filled.</summary>
internal sealed class Likeness
{
    private readonly HashSet<string> seen = [];

    /// <summary>Those that the library never gave a value for: misspelt, dropped from the JSON, or not tested.</summary>
    public IEnumerable<string> Unseen(IEnumerable<Type> types) =>
        types.SelectMany(PropertiesOf).Select(NameOf).Distinct().Except(seen);

    public static string Pascal(string key) => string.Concat(key.Split('_').Select(word => char.ToUpperInvariant(word[0]) + word[1..]));

    public void Check(View view) => Check(view, view.Json, view.GetType().Name);

    public void Check(object? typed, JsonData json, string path)
    {
        void Holds(bool holds) => True(holds, $"{path} is {typed ?? "null"} in C#, but {json} in JSON.");
        switch (typed)
        {
            case null: Holds(json.Kind == JsonKind.Null); break;
            case JsonData data: Holds(data.ToString() == json.ToString()); break;
            case string text: Holds(text == json.AsText()); break;
            case bool flag: Holds(flag == json.AsFlag()); break;
            case Enum named: Holds(named.ToString() == Pascal(json.AsText())); break;
            case ulong key when json.Kind == JsonKind.Text: Holds(json.AsText() == $"{key:x16}" || json.AsText() == $"{key}"); break;
            case IConvertible number: Holds(number.ToDouble(CultureInfo.InvariantCulture) == json.AsNumber()); break;
            case Vec3(var x, var y, var z): Check(new[] { x, y, z }, json, path); break;
            case Quat(var w, var x, var y, var z): Check(new[] { w, x, y, z }, json, path); break;
            case Rgb(var r, var g, var b): Check(new[] { r, g, b }, json, path); break;
            case Corner(var x, var z): Check(new[] { x, z }, json, path); break;
            case Rows<VitalPercent> vitals: Check(vitals.ToDictionary(vital => vital.Key, vital => vital.Percent), json, path); break;
            case IDictionary map:
                Holds(map.Count == json.AsMap().Count);
                foreach (string key in map.Keys) Check(map[key], json[key], $"{path}.{key}");
                break;
            case IEnumerable items:
                object[] list = items.Cast<object>().ToArray();
                Holds(list.Length == json.AsList().Count);
                for (int index = 0; index < list.Length; index++) Check(list[index], json.AsList()[index], $"{path}[{index}]");
                break;
            default: CheckObject(typed, json, path); break;
        }
    }

    private static IEnumerable<PropertyInfo> PropertiesOf(Type type) => type.GetProperties().Where(each => each.DeclaringType != typeof(View));

    private static string NameOf(PropertyInfo property) => $"{property.DeclaringType.Name}.{property.Name}";

    private void CheckObject(object typed, JsonData json, string path)
    {
        Dictionary<string, PropertyInfo> properties = PropertiesOf(typed.GetType()).ToDictionary(each => each.Name);
        foreach ((string key, JsonData field) in json.AsMap())
        {
            if (properties.TryGetValue(Pascal(key), out PropertyInfo? property))
            {
                Check(property.GetValue(typed), field, $"{path}.{key}");
                if (field.Kind != JsonKind.Null) seen.Add(NameOf(property));
                continue;
            }
            // A message's envelope, and a region's only field when that is named after one of the body's choices.
            bool envelope = json["type"].Kind == JsonKind.Text && key is "type" or "request" or "ok";
            bool choice = typed is Region && json.AsMap().Count == 1;
            True(envelope || choice, $"{typed.GetType().Name} has no property for {path}.{key}.");
        }
    }
}
