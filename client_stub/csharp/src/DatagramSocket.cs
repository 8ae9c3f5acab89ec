using System;
using System.Net;
using System.Net.Sockets;

namespace Troupe;

/// <summary>The UDP socket beside a stream. It never waits, and ignores errors, since the stream takes over by itself.</summary>
internal sealed class DatagramSocket : IDisposable
{
    private readonly Socket socket;

    private DatagramSocket(Socket socket) => this.socket = socket;

    /// <summary>Null if the system refuses.</summary>
    public static DatagramSocket? To(IPEndPoint server)
    {
        Socket? socket = null;
        try
        {
            socket = new Socket(server.AddressFamily, SocketType.Dgram, ProtocolType.Udp);
            socket.Connect(server);
            socket.Blocking = false;
            return new DatagramSocket(socket);
        }
        catch (SocketException)
        {
            socket?.Dispose();
            return null;
        }
    }

    /// <summary>False once nothing is waiting. An error takes the place of a datagram, with a size of 0.</summary>
    public bool Receive(byte[] buffer, out int size)
    {
        size = socket.Receive(buffer, 0, buffer.Length, SocketFlags.None, out SocketError error);
        if (error != SocketError.Success) size = 0;
        return error != SocketError.WouldBlock;
    }

    public void Send(byte[] buffer, int size)
    {
        // With no room it is lost, since Mono's Send may try again until there is.
        if (socket.Poll(0, SelectMode.SelectWrite)) socket.Send(buffer, 0, size, SocketFlags.None, out _);
    }

    public void Dispose() => socket.Dispose();
}
