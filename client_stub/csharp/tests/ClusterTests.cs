using System.Net;
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;

namespace Troupe.Tests;

internal static class ClusterTests
{
    public static void APlayerDialsTheWrongNodeChangesNodeAndOutlivesIt(Stage stage)
    {
        var database = new Postgres(stage);
        Server village = SecureNode(stage, database, "village", "127.0.0.2"), arena = SecureNode(stage, database, "arena", "127.0.0.1");
        TroupeClient ann = stage.Connect($"tls://{arena.Address}", Stage.Login("Ann"));
        (string?, string?, long) State() => (ann.ReadStatus().Zone, ann.ReadStatus().Node, ann.ReadSheet().Items.Single(item => item.Key == "log").Count);
        Equal(("village", village.Address, 10), State());
        stage.Until(() => ann.ReadStatus().Datagrams);

        // One command races the handover, and one is given between the two nodes.
        Task<Reply>? between = null;
        ann.StatusChanged += _ => between ??= ann.CommandAsync("drop log 2");
        Task<Reply> racing = ann.CommandAsync("drop log 1");
        village.Transact("""{"op": "teleport", "character": "Ann", "zone": "arena"}""");
        stage.Until(() => between != null);
        stage.Await(Task.WhenAll(racing, between));
        Equal(("arena", arena.Address, 7), State());
        stage.Until(() => ann.ReadStatus().Datagrams);

        // The address that the game gave dies too.
        arena.Kill();
        stage.Do(ann, "drop log 4");
        Equal(("arena", village.Address, 3), State());
        stage.Until(() => ann.ReadStatus().Datagrams);
        Equal(0, ann.ReadStatus().Counters.Mismatches);
    }

    public static void ANodeMayBeIpv6AndMustHaveThePinnedCertificate(Stage stage)
    {
        X509Certificate2 pinned = stage.Own(new X509Certificate2($"{Stage.Work}/authority.pem"));
        Endpoint node = new Endpoint("tls://localhost:1", pinned).AtNode("[::1]:2");
        Equal((IPAddress.IPv6Loopback, 2, true), (IPAddress.Parse(node.Host), node.Port, node.Tls));
        Equal(null, node.Distrust(pinned, SslPolicyErrors.RemoteCertificateChainErrors));
        True(node.Distrust(null, SslPolicyErrors.None) != null);
    }

    /// <summary>Its certificate is for its own host only.</summary>
    private static Server SecureNode(Stage stage, Postgres database, string zone, string host)
    {
        stage.Shell($"""
            openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN={host} -addext subjectAltName=IP:{host} \
              -addext basicConstraints=CA:FALSE -keyout {zone}.key -out {zone}.pem \
              -CA '{Stage.Work}/authority.pem' -CAkey '{Stage.Work}/authority.key'
            """);
        return Server.Node(stage, database, zone, host, "--tls-cert", $"{zone}.pem", "--tls-key", $"{zone}.key");
    }
}
