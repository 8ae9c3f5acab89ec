using System.Net;
using System.Net.Sockets;
using System.Security.Cryptography.X509Certificates;

namespace Troupe.Tests;

internal static class ConnectionTests
{
    /// <summary>Its certificate is cert.pem, for localhost. The system trusts the tests' authority.</summary>
    internal static string[] TlsFlags(Stage stage, bool byAuthority)
    {
        string signer = byAuthority ? $"-CA '{Stage.Work}/authority.pem' -CAkey '{Stage.Work}/authority.key'" : "";
        stage.Shell($"""
            openssl req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=DNS:localhost \
              -addext basicConstraints=CA:FALSE -keyout key.pem -out cert.pem {signer}
            """);
        return ["--tls-cert", "cert.pem", "--tls-key", "key.pem"];
    }

    public static void TheClientComesBackAfterTheServerIsKilled(Stage stage)
    {
        var server = new Server(stage);
        ComeBack(stage, server, stage.Player(server, "Ann"));
    }

    public static void TlsTrustsTheSystemsAuthoritiesForTheRightNameOnly(Stage stage)
    {
        var server = new Server(stage, TlsFlags(stage, byAuthority: true));
        Refused("disconnected", () => stage.Connect($"tls://127.0.0.1:{server.Port}", Stage.Login("Ann")), "is not for 127.0.0.1");
        Refused("disconnected", () => stage.Player(server, "Ann"));
        ComeBack(stage, server, stage.Connect($"tls://localhost:{server.Port}", Stage.Login("Ann")));
    }

    public static void TlsTrustsAnUnknownCertificateOnlyIfItIsPinned(Stage stage)
    {
        var server = new Server(stage, TlsFlags(stage, byAuthority: false));
        string address = $"tls://localhost:{server.Port}";
        ClientOptions login = Stage.Login("Ann");
        Refused("disconnected", () => stage.Connect(address, login), "no authority");
        login.PinnedCertificate = stage.Own(new X509Certificate2($"{Stage.Work}/authority.pem"));
        Refused("disconnected", () => stage.Connect(address, login), "not the pinned one");
        login.PinnedCertificate = stage.Own(new X509Certificate2($"{stage.Folder}/cert.pem"));
        Refused("bad_request", () => stage.Connect(server.Address, login), "tls://");
        TroupeClient ann = stage.Connect(address, login);
        True(ann.ReadStatus().Created && stage.Do(ann, "equip robe").Id != null);
    }

    public static void AConnectionThatCannotBeMadeSaysWhy(Stage stage)
    {
        var server = new Server(stage);
        foreach (string address in new[] { "", "127.0.0.1", $"ws://{server.Address}", $"{server.Address}/path", "127.0.0.1:70000" })
        {
            Refused("bad_request", () => stage.Client(address, Stage.Login("Ann")), "HOST:PORT");
        }
        Refused("bad_request", () => stage.Client(server.Address, new() { GuestSecret = "short" }), "16");
        Refused("not_found", () => stage.Connect(server.Address, new() { GuestSecret = ClientOptions.NewGuestSecret(), Name = "Ann" }));
        Refused("disconnected", () => stage.Connect($"tls://{server.Address}", Stage.Login("Ann")));
        server.Kill();
        TroupeClient ann = stage.Client(server.Address, Stage.Login("Ann"));
        Refused("disconnected", () => stage.Await(ann.Ready), "refused");
        Equal(ClientPhase.Closed, ann.Phase);
    }

    public static void AHandshakeThatGetsNoAnswerIsGivenUpAndLeavesNoThread(Stage stage)
    {
        Socket silent = Listener(stage, IPAddress.Loopback, 0);
        TroupeClient ann = stage.Client($"tls://{silent.LocalEndPoint}", Stage.Login("Ann"));
        stage.Until(() => SocketThreads() > 0);
        Refused("disconnected", () => stage.Await(ann.Ready), "no answer in 10 s");
        stage.Until(() => SocketThreads() == 0);
    }

    public static void AnAddressThatRefusesOrNeverAnswersGivesWayToTheNext(Stage stage)
    {
        Socket answering = Listener(stage, IPAddress.Loopback, 0);
        int port = ((IPEndPoint)answering.LocalEndPoint).Port;
        Socket refusing = stage.Own(NewSocket()), full = Listener(stage, IPAddress.Parse("127.0.0.3"), port);
        refusing.Bind(new IPEndPoint(IPAddress.Parse("127.0.0.2"), port));
        // Linux ignores whoever calls once the backlog is full.
        stage.Own(NewSocket()).Connect(full.LocalEndPoint);
        IPAddress[] addresses = [.. new[] { refusing, full, answering }.Select(socket => ((IPEndPoint)socket.LocalEndPoint).Address)];
        Link link = stage.Own(new Link(new Endpoint($"localhost:{port}", null), host => addresses));
        stage.Until(() => link.Opened || link.Failure != null);
        True(link.Failure == null && answering.Poll(5_000_000, SelectMode.SelectRead), $"{link.Failure}");
        Equal(answering.LocalEndPoint, link.Remote);
    }

    public static void ASecondLoginClosesTheFirstForGoodAndDisposingEndsTheThreads(Stage stage)
    {
        var server = new Server(stage, "--silence-seconds", "600");
        TroupeClient first = stage.Player(server, "Ann");
        List<string?> ends = [];
        first.Closed += why => ends.Add(why?.Code);
        TroupeClient second = stage.Player(server, "Ann");
        stage.Until(() => first.Phase == ClientPhase.Closed && SocketThreads() == 2);
        Refused("replaced", () => stage.Do(first, "jump"));
        Same(["replaced"], ends);
        stage.Release(second);
        second.Dispose();
        stage.Until(() => SocketThreads() == 0);
    }

    public static void AClientThatMayNotRetryClosesAndFailsItsCommands(Stage stage)
    {
        var server = new Server(stage);
        ClientOptions login = Stage.Login("Ann");
        login.RetryFor = TimeSpan.Zero;
        TroupeClient ann = stage.Connect(server.Address, login);
        server.Kill();
        Refused("disconnected", () => stage.Do(ann, "equip robe"));
        Equal(ClientPhase.Closed, ann.Phase);
    }

    public static void SavedContentSparesTheDownload(Stage stage)
    {
        var server = new Server(stage);
        TroupeClient ann = stage.Player(server, "Ann");
        long downloaded = ann.ReadStatus().Counters.BytesReceived;
        byte[] saved = stage.Own(ann.ReadContent()).Save();
        ClientOptions login = Stage.Login("Bob");
        TroupeContent content = login.CachedContent = TroupeContent.Load(saved);
        Equal(ann.ReadCatalog().Hash, content.ReadCatalog().Hash);
        Equal(ann.ReadZone().ToString(), content.ReadZone("village").ToString());
        long cached = stage.Connect(server.Address, login).ReadStatus().Counters.BytesReceived;
        True(cached < downloaded / 2, $"{cached} bytes against {downloaded}");
        content.Dispose();
        Throws<ObjectDisposedException>(() => content.Save());
        Throws<TroupeException>(() => TroupeContent.Load(saved.Take(saved.Length / 2).ToArray()));
        Throws<TroupeException>(() => TroupeContent.Load([]));
    }

    public static void AQueueCarriesMoreThanItHoldsInOrder()
    {
        byte[] sent = new byte[100_000], chunk = new byte[37];
        new Random(1).NextBytes(sent);
        var queue = new ByteQueue(101);
        Task.Run(() =>
        {
            queue.Put(sent);
            queue.Close();
        });
        List<byte> received = [];
        for (int size; (size = queue.Take(chunk, wait: true)) > 0;) received.AddRange(chunk.Take(size));
        True(sent.SequenceEqual(received));
    }

    private static Socket NewSocket() => new(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);

    /// <summary>It accepts nobody, and has room for one caller.</summary>
    private static Socket Listener(Stage stage, IPAddress address, int port)
    {
        Socket listener = stage.Own(NewSocket());
        listener.Bind(new IPEndPoint(address, port));
        listener.Listen(0);
        return listener;
    }

    private static void ComeBack(Stage stage, Server server, TroupeClient ann)
    {
        List<ClientPhase> phases = [];
        stage.Do(ann, "equip robe");
        ann.StatusChanged += status => phases.Add(status.Status);
        server.Kill();
        stage.Until(() => ann.Phase == ClientPhase.Offline);
        Task<Reply> held = ann.CommandAsync("equip wizards_hat");
        True(ann.Sees("Ann"));
        server.Start();
        stage.Await(held);
        IReadOnlyDictionary<string, Region?> regions = ann.ReadLook().Appearance.Regions;
        Equal(("robe", "wizards_hat"), (regions["body"]?.Item, regions["head"]?.Item));
        Equal((ClientPhase.Offline, ClientPhase.Playing), (phases[0], phases[^1]));
        Equal((2L, 0L), (ann.ReadStatus().Counters.Joins, ann.ReadStatus().Counters.Mismatches));
    }

    private static int SocketThreads() => Directory.GetDirectories("/proc/self/task").Count(task =>
    {
        try
        {
            return File.ReadAllText($"{task}/comm").Trim() is "Troupe reader" or "Troupe writer";
        }
        catch (IOException)
        {
            return false; // it has just ended
        }
    });
}
