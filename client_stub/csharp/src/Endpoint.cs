using System;
using System.Linq;
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;

namespace Troupe;

/// <summary>Where the server is, and how to know it.</summary>
internal sealed class Endpoint
{
    public Endpoint(string address, X509Certificate? pinned) : this(pinned?.GetRawCertData(), address) { }

    private Endpoint(byte[]? pinned, string address)
    {
        string whole = address.Contains("://") ? address : "tcp://" + address;
        if (!Uri.TryCreate(whole, UriKind.Absolute, out Uri? uri) || uri.Scheme is not ("tcp" or "tls")
            || uri.Port < 1 || uri.PathAndQuery != "/" || uri.UserInfo.Length > 0)
        {
            throw new TroupeException("bad_request", $"\"{address}\" is not HOST:PORT, tcp://HOST:PORT or tls://HOST:PORT.");
        }
        (Host, Port, Tls, Pinned) = (uri.IdnHost.Trim('[', ']'), uri.Port, uri.Scheme == "tls", pinned);
        if (Pinned != null && !Tls)
        {
            throw new TroupeException("bad_request", $"A certificate is pinned, but \"{address}\" does not start with tls://.");
        }
    }

    public string Host { get; }
    public int Port { get; }
    public bool Tls { get; }
    private byte[]? Pinned { get; }

    /// <summary>Another server of the same cluster, reached and trusted in the same way.</summary>
    public Endpoint AtNode(string? node) => node == null ? this : new(Pinned, (Tls ? "tls://" : "tcp://") + node);

    /// <summary>Null if the server is to be trusted.</summary>
    public string? Distrust(X509Certificate? certificate, SslPolicyErrors errors)
    {
        if (Pinned != null)
        {
            return certificate?.GetRawCertData().SequenceEqual(Pinned) == true ? null : "its certificate is not the pinned one";
        }
        return errors switch
        {
            SslPolicyErrors.None => null,
            SslPolicyErrors.RemoteCertificateNameMismatch => $"its certificate is not for {Host}",
            _ => "its certificate is out of date, or from no authority that this system trusts",
        };
    }
}
