using System;
using System.Collections.Generic;
using System.Text;

namespace Troupe;

/// <summary>A string, with the bytes by which C's copy of it is recognised.</summary>
internal sealed class Word(Span<byte> utf8)
{
    public static readonly Word Empty = new(default);

    public readonly string Text = Encoding.UTF8.GetString(utf8.ToArray());
    private readonly byte[] bytes = utf8.ToArray();

    public bool Is(Span<byte> utf8) => utf8.SequenceEqual(bytes);

    public unsafe bool Is(byte* text)
    {
        foreach (byte expected in bytes)
        {
            if (*text++ != expected) return false;
        }
        return *text == 0;
    }
}

/// <summary>Makes a string only the first time that it is seen, so that a frame allocates none.</summary>
internal sealed class Words
{
    // Players' names come and go without end.
    private const int MaxWords = 16_384;

    private readonly Dictionary<long, Word> byHash = [];

    public int Count => byHash.Count;

    public Word Of(Span<byte> utf8)
    {
        long hash = 0;
        foreach (byte part in utf8) hash = unchecked((hash * 1_000_003) + part);
        if (byHash.TryGetValue(hash, out Word? word) && word.Is(utf8)) return word;
        if (byHash.Count == MaxWords) byHash.Clear();
        return byHash[hash] = new Word(utf8);
    }

    public unsafe void Refresh(ref Word word, byte* text)
    {
        if (!word.Is(text)) word = Of(Native.BytesOf(text));
    }
}
