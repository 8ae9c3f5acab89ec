using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Troupe;

public enum JsonKind { Null, Flag, Number, Text, List, Map }

/// <summary>
/// Any JSON value, for what has no fixed shape: a pack's data, a script's messages and structured commands.
/// Reading it as a kind that it is not throws <see cref="InvalidOperationException"/>.
/// </summary>
public sealed class JsonData
{
    internal const int MaxDepth = 128;

    // A number keeps its digits, so that a 64-bit one stays exact.
    private readonly object? value;

    /// <summary>An empty object, to fill in: <c>new JsonData { ["count"] = 2 }</c>.</summary>
    public JsonData() : this(JsonKind.Map, new Dictionary<string, JsonData>()) { }

    internal JsonData(JsonKind kind, object? value) => (Kind, this.value) = (kind, value);

    public static JsonData Null { get; } = new(JsonKind.Null, null);

    public JsonKind Kind { get; }

    /// <summary>A member of an object. One that is absent reads as <see cref="Null"/>.</summary>
    public JsonData this[string key]
    {
        get => Members.TryGetValue(key, out JsonData? member) ? member : Null;
        set => Members[key] = value ?? Null;
    }

    private Dictionary<string, JsonData> Members => (Dictionary<string, JsonData>)As(JsonKind.Map);

    public static implicit operator JsonData(string? text) => text == null ? Null : new(JsonKind.Text, text);

    public static implicit operator JsonData(bool flag) => new(JsonKind.Flag, flag);

    // Without ushort and uint, the unsigned types would fit two conversions and compile with neither.
    public static implicit operator JsonData(ushort number) => Digits(number);

    public static implicit operator JsonData(uint number) => Digits(number);

    public static implicit operator JsonData(int number) => Digits(number);

    public static implicit operator JsonData(long number) => Digits(number);

    public static implicit operator JsonData(ulong number) => Digits(number);

    public static implicit operator JsonData(double number) => double.IsFinite(number)
        ? Digits(number, "R")
        : throw new TroupeException("bad_request", $"JSON cannot hold the number {number}.");

    public static JsonData ListOf(params JsonData[] items) => new(JsonKind.List, new List<JsonData>(items));

    /// <exception cref="FormatException">It is not JSON, or is more than 128 levels deep.</exception>
    public static JsonData Parse(string json) => JsonReader.Parse(Encoding.UTF8.GetBytes(json));

    public string AsText() => (string)As(JsonKind.Text);

    public bool AsFlag() => (bool)As(JsonKind.Flag);

    public double AsNumber() => double.Parse((string)As(JsonKind.Number), CultureInfo.InvariantCulture);

    /// <exception cref="OverflowException">It has a fraction, or does not fit.</exception>
    public long AsWhole() => long.Parse((string)As(JsonKind.Number), NumberStyles.Float, CultureInfo.InvariantCulture);

    public IReadOnlyList<JsonData> AsList() => (List<JsonData>)As(JsonKind.List);

    public IReadOnlyDictionary<string, JsonData> AsMap() => Members;

    /// <summary>The value as JSON text.</summary>
    public override string ToString()
    {
        var json = new StringBuilder();
        Write(json, 0);
        return json.ToString();
    }

    private static JsonData Digits(IFormattable number, string? format = null) =>
        new(JsonKind.Number, number.ToString(format, CultureInfo.InvariantCulture));

    private static void WriteText(StringBuilder json, string text)
    {
        json.Append('"');
        foreach (char letter in text)
        {
            if (letter < ' ') json.Append("\\u").Append(((int)letter).ToString("x4", CultureInfo.InvariantCulture));
            else if (letter is '"' or '\\') json.Append('\\').Append(letter);
            else json.Append(letter);
        }
        json.Append('"');
    }

    private object As(JsonKind wanted) =>
        Kind == wanted ? value! : throw new InvalidOperationException($"The JSON value is {Kind}, not {wanted}.");

    private void Write(StringBuilder json, int depth)
    {
        if (depth > MaxDepth) throw new TroupeException("bad_request", $"The JSON is more than {MaxDepth} levels deep.");
        string comma = "";
        switch (Kind)
        {
            case JsonKind.Null:
                json.Append("null");
                break;
            case JsonKind.Flag:
                json.Append(AsFlag() ? "true" : "false");
                break;
            case JsonKind.Number:
                json.Append(value);
                break;
            case JsonKind.Text:
                WriteText(json, AsText());
                break;
            case JsonKind.List:
                json.Append('[');
                foreach (JsonData item in AsList())
                {
                    item.Write(json.Append(comma), depth + 1);
                    comma = ",";
                }
                json.Append(']');
                break;
            case JsonKind.Map:
                json.Append('{');
                foreach ((string key, JsonData member) in Members)
                {
                    WriteText(json.Append(comma), key);
                    member.Write(json.Append(':'), depth + 1);
                    comma = ",";
                }
                json.Append('}');
                break;
        }
    }
}
