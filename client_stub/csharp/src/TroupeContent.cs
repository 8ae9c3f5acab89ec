using System;
using static Troupe.Native;

namespace Troupe;

/// <summary>A server's compiled content, to keep between runs or to derive looks from. One thread at a time may use it.</summary>
public sealed unsafe class TroupeContent : IDisposable
{
    private readonly uint handle;
    private bool disposed;

    internal TroupeContent(uint handle) => this.handle = handle;

    ~TroupeContent() => _ = troupe_content_destroy(handle);

    internal uint Handle => disposed ? throw new ObjectDisposedException(nameof(TroupeContent)) : handle;

    /// <summary>Takes what <see cref="Save"/> gave. The bytes are checked, so a damaged file throws.</summary>
    public static TroupeContent Load(byte[] saved)
    {
        RequireVersion();
        fixed (byte* bytes = saved) return new(Check(troupe_content_load(bytes, (nuint)saved.Length)));
    }

    public byte[] Save()
    {
        byte[] saved = new byte[Check(troupe_content_save(Handle, null, 0))];
        fixed (byte* bytes = saved) Check(troupe_content_save(Handle, bytes, (nuint)saved.Length));
        GC.KeepAlive(this);
        return saved;
    }

    public Catalog ReadCatalog() => new(Read("catalog", null));

    public Zone ReadZone(string key) => new(Read("zone", new JsonData { ["key"] = key }));

    /// <summary>The look of any state, as for a dressing room. A state needs only a "body".</summary>
    public Look Derive(JsonData state, long tick = 0) => new(Read("look", new JsonData { ["state"] = state, ["tick"] = tick }));

    public void Dispose()
    {
        if (!disposed) _ = troupe_content_destroy(handle);
        disposed = true;
        GC.SuppressFinalize(this);
    }

    private JsonData Read(string view, JsonData? arguments)
    {
        fixed (byte* name = Utf8(view), json = Utf8(arguments?.ToString()))
        {
            JsonData answer = JsonReader.Parse(Check(troupe_content_read(Handle, name, json)));
            GC.KeepAlive(this);
            return answer;
        }
    }
}
