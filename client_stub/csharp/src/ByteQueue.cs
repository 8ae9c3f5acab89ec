using System;
using System.Threading;

namespace Troupe;

/// <summary>Carries bytes from one thread to another, in a ring that never grows.</summary>
internal sealed class ByteQueue(int capacity)
{
    private readonly byte[] ring = new byte[capacity];
    private int start, count;
    private bool closed;

    public int Room
    {
        get { lock (ring) return ring.Length - count; }
    }

    /// <summary>Waits for room. Once the queue is closed, it drops the bytes.</summary>
    public void Put(ReadOnlySpan<byte> bytes)
    {
        lock (ring)
        {
            while (!bytes.IsEmpty)
            {
                while (count == ring.Length && !closed) Monitor.Wait(ring);
                if (closed) return;
                int end = (start + count) % ring.Length;
                int size = Math.Min(bytes.Length, Math.Min(ring.Length - count, ring.Length - end));
                bytes[..size].CopyTo(ring.AsSpan(end));
                bytes = bytes[size..];
                count += size;
                Monitor.PulseAll(ring);
            }
        }
    }

    /// <summary>Gives how many bytes it moved. With <paramref name="wait"/>, that is 0 only once closed and empty.</summary>
    public int Take(Span<byte> buffer, bool wait)
    {
        lock (ring)
        {
            while (wait && count == 0 && !closed) Monitor.Wait(ring);
            int size = Math.Min(buffer.Length, Math.Min(count, ring.Length - start));
            ring.AsSpan(start, size).CopyTo(buffer);
            start = (start + size) % ring.Length;
            count -= size;
            Monitor.PulseAll(ring);
            return size;
        }
    }

    public void Close()
    {
        lock (ring)
        {
            closed = true;
            Monitor.PulseAll(ring);
        }
    }
}
