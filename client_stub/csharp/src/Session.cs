using System;
using System.Diagnostics;
using System.Net;
using static Troupe.Native;

namespace Troupe;

/// <summary>One troupe_client and its sockets. The library decides when to dial and when to hang up.</summary>
internal sealed unsafe class Session : IDisposable
{
    private const int DialSeconds = 10;
    private const int MaxDatagramsPerUpdate = 64;

    private readonly Endpoint endpoint;
    private readonly Stopwatch clock = Stopwatch.StartNew();
    private readonly byte[] chunk = new byte[Link.ChunkBytes];
    private readonly bool wantsDatagrams;
    private Link? link;
    private DatagramSocket? datagrams;
    private bool connected;
    private double dialledAtMs;

    public Session(string address, ClientOptions options)
    {
        endpoint = new Endpoint(address, options.PinnedCertificate);
        wantsDatagrams = options.Datagrams;
        RequireVersion();
        fixed (byte* json = Utf8(options.ToJson().ToString()))
        {
            Handle = Check(troupe_client_create(json, options.CachedContent?.Handle ?? 0));
        }
        GC.KeepAlive(options.CachedContent);
    }

    ~Session() => Free();

    public uint Handle { get; }

    private double NowMs => clock.Elapsed.TotalMilliseconds;

    public void Update()
    {
        if (link != null) Receive(link);
        int order = Check(troupe_client_update(Handle, NowMs));
        Flush();
        if (order == TROUPE_SOCKET_OPEN) Dial();
        else if (order == TROUPE_SOCKET_CLOSE) HangUp(null);
    }

    /// <summary>What does not fit stays in the library, whose own bound then ends the connection.</summary>
    public void Flush()
    {
        if (link == null || !connected) return;
        fixed (byte* bytes = chunk)
        {
            int size;
            while (link.Outbox.Room >= chunk.Length && (size = Check(troupe_client_take_outgoing(Handle, bytes, (nuint)chunk.Length))) > 0)
            {
                link.Outbox.Put(chunk.AsSpan(0, size));
            }
            if (datagrams != null && (size = Check(troupe_client_take_datagram(Handle, bytes, (nuint)chunk.Length))) > 0)
            {
                datagrams.Send(chunk, size);
            }
        }
    }

    /// <summary>It holds until the next poll, or until this is disposed of.</summary>
    public Span<byte> Poll() => Check(troupe_client_poll(Handle));

    public JsonData Read(string view, JsonData? arguments)
    {
        fixed (byte* name = Utf8(view), json = Utf8(arguments?.ToString()))
        {
            JsonData answer = JsonReader.Parse(Check(troupe_client_read(Handle, name, json)));
            GC.KeepAlive(this);
            return answer;
        }
    }

    public void HangUp(string? why)
    {
        link?.Dispose();
        datagrams?.Dispose();
        (link, datagrams, connected) = (null, null, false);
        fixed (byte* text = Utf8(why?.Replace("\0", "").TrimEnd('.'))) Check(troupe_client_disconnected(Handle, text, NowMs));
    }

    public void Dispose()
    {
        Free();
        GC.SuppressFinalize(this);
    }

    private void Free()
    {
        link?.Dispose();
        datagrams?.Dispose();
        if (Handle != 0) _ = troupe_client_destroy(Handle);
    }

    private void Dial()
    {
        string? node = Read("status", null).TextOrNull("node");
        try
        {
            (link, dialledAtMs) = (new Link(endpoint.AtNode(node), Dns.GetHostAddresses), NowMs);
        }
        catch (TroupeException malformed)
        {
            // The address came from a server, so it fails this attempt and not the game's Update.
            HangUp(malformed.Message);
        }
    }

    private void Receive(Link from)
    {
        // Read first: all that came before a failure is then in the inbox.
        string? failure = from.Failure;
        if (!connected && from.Opened)
        {
            connected = true;
            if (wantsDatagrams) datagrams = DatagramSocket.To(from.Remote!);
            Check(troupe_client_connected(Handle, NowMs));
        }
        fixed (byte* bytes = chunk)
        {
            // The bound keeps a fast server from holding up the frame for ever.
            for (int total = 0, size; connected && total < Link.InboxBytes && (size = from.Inbox.Take(chunk, wait: false)) > 0; total += size)
            {
                Check(troupe_client_receive(Handle, bytes, (nuint)size, NowMs));
            }
            for (int count = 0; count < MaxDatagramsPerUpdate && datagrams != null && datagrams.Receive(chunk, out int size); count++)
            {
                if (size > 0) Check(troupe_client_receive_datagram(Handle, bytes, (nuint)size, NowMs));
            }
        }
        if (failure != null) HangUp(failure);
        else if (!connected && NowMs - dialledAtMs > DialSeconds * 1000) HangUp($"no answer in {DialSeconds} s");
    }
}
