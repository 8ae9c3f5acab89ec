using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Troupe;

/// <summary>
/// Reads UTF-8 JSON, and can step over it without allocating. The only reader in .NET Standard,
/// JsonReaderWriterFactory's, throws on text that a player can send: U+FFFF, or a key "__type".
/// </summary>
internal ref struct JsonReader(Span<byte> json)
{
    // Not a ReadOnlySpan: in Debian's Mono, its indexer has another signature and cannot be called.
    private readonly Span<byte> json = json;
    private int at;

    public static JsonData Parse(Span<byte> json)
    {
        var reader = new JsonReader(json);
        JsonData value = reader.Value(0, keep: true)!;
        reader.SkipSpace();
        return reader.at == json.Length ? value : throw reader.Fault("the end");
    }

    /// <summary>The text of an object's member, with any escapes left in. Empty if it is absent.</summary>
    public static Span<byte> RawText(Span<byte> json, ReadOnlySpan<byte> key)
    {
        var reader = new JsonReader(json);
        for (bool first = true; reader.More(first, '{', '}'); first = false)
        {
            bool wanted = reader.Quoted().SequenceEqual(key);
            reader.Expect(':');
            if (wanted) return reader.Quoted();
            reader.Value(1, keep: false);
        }
        return default;
    }

    /// <summary>Gives the JSON of each item of a list in turn.</summary>
    public bool NextItem(out Span<byte> item)
    {
        item = default;
        if (!More(first: at == 0, '[', ']')) return false;
        int start = at;
        Value(1, keep: false);
        item = json[start..at];
        return true;
    }

    private JsonData? Value(int depth, bool keep)
    {
        if (depth > JsonData.MaxDepth) throw Fault($"at most {JsonData.MaxDepth} levels");
        SkipSpace();
        switch (Next)
        {
            case '{':
                JsonData? map = keep ? new() : null;
                for (bool first = true; More(first, '{', '}'); first = false)
                {
                    string? key = Text(keep);
                    Expect(':');
                    JsonData? member = Value(depth + 1, keep);
                    if (map != null) map[key!] = member!;
                }
                return map;
            case '[':
                List<JsonData>? items = keep ? [] : null;
                for (bool first = true; More(first, '[', ']'); first = false)
                {
                    JsonData? item = Value(depth + 1, keep);
                    items?.Add(item!);
                }
                return keep ? new(JsonKind.List, items) : null;
            case '"':
                return Text(keep);
            default:
                if (Take("null"u8)) return JsonData.Null;
                if (Take("true"u8)) return keep ? (JsonData)true : null;
                if (Take("false"u8)) return keep ? (JsonData)false : null;
                Span<byte> digits = Number();
                return keep ? new(JsonKind.Number, Encoding.UTF8.GetString(digits)) : null;
        }
    }

    private readonly char Next => at < json.Length ? (char)json[at] : '\0';

    private bool More(bool first, char open, char close)
    {
        if (first) Expect(open);
        SkipSpace();
        if (Take(close)) return false;
        if (!first) Expect(',');
        return true;
    }

    private Span<byte> Number()
    {
        int start = at;
        Take('-');
        if (!Take('0')) Digits();
        if (Take('.')) Digits();
        if (Take('e') || Take('E'))
        {
            if (!Take('+')) Take('-');
            Digits();
        }
        return json[start..at];
    }

    private void Digits()
    {
        if (Next is < '0' or > '9') throw Fault("a value");
        while (Next is >= '0' and <= '9') at++;
    }

    private Span<byte> Quoted()
    {
        Expect('"');
        int start = at;
        while (Next != '"')
        {
            if (Next < ' ') throw Fault("a closing quote");
            at += Next == '\\' ? 2 : 1;
        }
        return json[start..at++];
    }

    private string? Text(bool keep)
    {
        Span<byte> quoted = Quoted();
        if (!keep) return null;
        string raw = Encoding.UTF8.GetString(quoted);
        if (!raw.Contains('\\')) return raw;
        var text = new StringBuilder();
        for (int index = 0; index < raw.Length; index++)
        {
            text.Append(raw[index] == '\\' ? Unescape(raw, ref index) : raw[index]);
        }
        return text.ToString();
    }

    private readonly char Unescape(string raw, ref int index)
    {
        int simple = "\"\\/bfnrt".IndexOf(raw[++index]);
        if (simple >= 0) return "\"\\/\b\f\n\r\t"[simple];
        if (raw[index] != 'u' || index + 4 >= raw.Length) throw Fault("a valid escape");
        index += 4;
        return ushort.TryParse(raw.AsSpan(index - 3, 4), NumberStyles.AllowHexSpecifier, CultureInfo.InvariantCulture, out ushort unit)
            ? (char)unit
            : throw Fault("a valid escape");
    }

    private void SkipSpace()
    {
        while (Next is ' ' or '\n' or '\r' or '\t') at++;
    }

    private void Expect(char mark)
    {
        SkipSpace();
        if (!Take(mark)) throw Fault($"'{mark}'");
    }

    private bool Take(char mark)
    {
        if (Next != mark) return false;
        at++;
        return true;
    }

    private bool Take(ReadOnlySpan<byte> word)
    {
        if (!json[at..].StartsWith(word)) return false;
        at += word.Length;
        return true;
    }

    private readonly FormatException Fault(string expected) => new($"The JSON needs {expected} at byte {at}.");
}
