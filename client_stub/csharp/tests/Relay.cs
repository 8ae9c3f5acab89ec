using System.Net;
using System.Net.Sockets;
using System.Threading;

namespace Troupe.Tests;

/// <summary>Passes one client's TCP and UDP on to a server, so that a test can stop either.</summary>
internal sealed class Relay : IDisposable
{
    private readonly IPEndPoint server;
    private readonly Socket listener, front, back = Udp();
    private readonly Thread thread;
    private volatile bool holdsStream, dropsDatagrams, disposed;
    private volatile IPEndPoint? sender;

    /// <summary>Without UDP, a datagram is answered with "port unreachable".</summary>
    public Relay(Stage stage, Server to, bool hasUdp = true)
    {
        server = new IPEndPoint(IPAddress.Loopback, to.Port);
        (listener, front) = BindBoth();
        Address = $"{listener.LocalEndPoint}";
        if (!hasUdp) front.Dispose();
        back.Connect(server);
        thread = new Thread(() => Run(hasUdp)) { IsBackground = true };
        thread.Start();
        stage.Own(this);
    }

    public string Address { get; }
    public bool HoldsStream { get => holdsStream; set => holdsStream = value; }
    public bool DropsDatagrams { get => dropsDatagrams; set => dropsDatagrams = value; }
    /// <summary>The client's UDP socket, once it has sent anything.</summary>
    public IPEndPoint? Sender => sender;

    public void Dispose()
    {
        disposed = true;
        thread.Join();
        foreach (Socket socket in new[] { listener, front, back }) socket.Dispose();
    }

    private static Socket Tcp() => new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp) { NoDelay = true };

    private static Socket Udp() => new(AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);

    private static (Socket, Socket) BindBoth()
    {
        for (int tries = 1; ; tries++)
        {
            Socket tcp = Tcp(), udp = Udp();
            tcp.Bind(new IPEndPoint(IPAddress.Loopback, 0));
            tcp.Listen(1);
            try
            {
                udp.Bind(tcp.LocalEndPoint);
                return (tcp, udp);
            }
            catch (SocketException) when (tries < 8)
            {
                tcp.Dispose();
                udp.Dispose();
            }
        }
    }

    private static bool Readable(Socket socket) => socket.Poll(0, SelectMode.SelectRead);

    private static void Pass(Socket from, Socket to, byte[] buffer)
    {
        int size = Readable(from) ? from.Receive(buffer, 0, buffer.Length, SocketFlags.None, out _) : 0;
        if (size > 0) to.Send(buffer, 0, size, SocketFlags.None, out _);
    }

    private void Run(bool hasUdp)
    {
        while (!Readable(listener))
        {
            if (disposed) return;
            Thread.Sleep(1);
        }
        using Socket near = listener.Accept(), far = Tcp();
        far.Connect(server);
        for (byte[] buffer = new byte[1 << 16]; !disposed; Thread.Sleep(1))
        {
            if (hasUdp) PassDatagrams(buffer);
            if (holdsStream) continue;
            Pass(near, far, buffer);
            Pass(far, near, buffer);
        }
    }

    private void PassDatagrams(byte[] buffer)
    {
        if (Readable(front))
        {
            EndPoint from = new IPEndPoint(IPAddress.Any, 0);
            int size = front.ReceiveFrom(buffer, ref from);
            sender = (IPEndPoint)from;
            if (!dropsDatagrams) back.Send(buffer, 0, size, SocketFlags.None, out _);
        }
        if (Readable(back))
        {
            int size = back.Receive(buffer, 0, buffer.Length, SocketFlags.None, out _);
            if (size > 0 && !dropsDatagrams) front.SendTo(buffer, size, SocketFlags.None, sender);
        }
    }
}
