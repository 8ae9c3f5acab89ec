using System;
using System.IO;
using System.Net;
using System.Net.Security;
using System.Net.Sockets;
using System.Threading;

namespace Troupe;

/// <summary>
/// One attempt at a connection. SslStream can only block or allocate, so one thread dials and reads and another
/// writes. They touch only the two queues: never the library, and never the game's code.
/// </summary>
internal sealed class Link : IDisposable
{
    public const int ChunkBytes = 16 << 10;
    public const int InboxBytes = 256 << 10;
    private const int OutboxBytes = 64 << 10;
    // A name may lead first to an address that never answers, as on a network whose IPv6 is broken.
    private const int NextAddressAfterMs = 3000;

    private readonly Endpoint endpoint;
    private readonly object gate = new();
    private Socket? socket;
    private volatile string? failure;
    private volatile bool opened;

    public Link(Endpoint endpoint, Func<string, IPAddress[]> resolve)
    {
        this.endpoint = endpoint;
        Start("Troupe reader", () => Read(Dial(resolve(endpoint.Host))));
    }

    public ByteQueue Inbox { get; } = new(InboxBytes);
    public ByteQueue Outbox { get; } = new(OutboxBytes);
    /// <summary>It stays true after a failure, since the inbox may still hold the server's last words.</summary>
    public bool Opened => opened;
    public string? Failure => failure;
    /// <summary>Which of the host's addresses has answered, once it has opened.</summary>
    public IPEndPoint? Remote { get; private set; }

    public void Dispose() => Fail("it was closed");

    private void Fail(string why)
    {
        lock (gate)
        {
            failure ??= why;
            socket?.Dispose();
        }
        Inbox.Close();
        Outbox.Close();
    }

    private void Start(string name, Action work) => new Thread(() =>
    {
        try
        {
            work();
        }
        catch (Exception error)
        {
            // One that left the thread would end the game.
            Fail(error.GetBaseException().Message);
        }
    })
    { Name = name, IsBackground = true }.Start();

    private void Read(Socket connected)
    {
        using Stream stream = Secure(new NetworkStream(connected));
        opened = true;
        Start("Troupe writer", () => Write(stream));
        byte[] chunk = new byte[ChunkBytes];
        int size;
        while ((size = stream.Read(chunk, 0, chunk.Length)) > 0) Inbox.Put(chunk.AsSpan(0, size));
        Fail("the server hung up");
    }

    private void Write(Stream stream)
    {
        byte[] chunk = new byte[ChunkBytes];
        int size;
        try
        {
            while ((size = Outbox.Take(chunk, wait: true)) > 0) stream.Write(chunk, 0, size);
        }
        catch (IOException)
        {
            // The reader ends the link, once it has read why the server hung up.
        }
    }

    private Socket Dial(IPAddress[] addresses)
    {
        for (int index = 0; index < addresses.Length; index++)
        {
            bool last = index + 1 == addresses.Length;
            try
            {
                Socket attempt = NewSocket(addresses[index].AddressFamily);
                IAsyncResult connecting = attempt.BeginConnect(addresses[index], endpoint.Port, null, null);
                if (!last && !connecting.AsyncWaitHandle.WaitOne(NextAddressAfterMs)) continue;
                attempt.EndConnect(connecting);
                Remote = new IPEndPoint(addresses[index], endpoint.Port);
                return attempt;
            }
            catch (SocketException) when (!last)
            {
                // The next address may answer.
            }
        }
        throw new SocketException((int)SocketError.HostNotFound);
    }

    private Socket NewSocket(AddressFamily family)
    {
        lock (gate)
        {
            if (failure != null) throw new ObjectDisposedException(nameof(Link));
            socket?.Dispose();
            return socket = new Socket(family, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };
        }
    }

    private Stream Secure(NetworkStream plain)
    {
        if (!endpoint.Tls) return plain;
        var secure = new SslStream(plain, leaveInnerStreamOpen: false, (_, certificate, _, errors) =>
        {
            string? distrust = endpoint.Distrust(certificate, errors);
            if (distrust != null) Fail(distrust);
            return distrust == null;
        });
        try
        {
            secure.AuthenticateAsClient(endpoint.Host);
            return secure;
        }
        catch
        {
            secure.Dispose();
            throw;
        }
    }
}
