using System.Collections;
using System.Collections.Generic;

namespace Troupe;

/// <summary>A list that <c>foreach</c> walks without allocating. The next frame's reading refills it.</summary>
public sealed class Rows<T> : IReadOnlyList<T>
{
    internal Rows() { }

    public int Count => Items.Count;

    internal List<T> Items { get; } = [];

    public T this[int index] => Items[index];

    public List<T>.Enumerator GetEnumerator() => Items.GetEnumerator();

    IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
