using System.Runtime.InteropServices;
using System.Security.Cryptography.X509Certificates;

namespace Troupe.Tests;

/// <summary>What a frame costs in a crowd, with a public vital on everyone.</summary>
internal static class CostTests
{
    private const int Crowd = 200;

    public static void ReadingAFrameCostsAtMostTwiceWhatItCostsC(Stage stage)
    {
        const int warmUps = 20, rounds = 31, frames = 100;
        TroupeClient ann = stage.Player(Server.Keep(stage, "--crowd", $"{Crowd}"), "Ann");
        stage.Until(() => ann.ReadCharacters().Count >= Crowd);
        List<double> inC = [], inCSharp = [];
        for (int round = 0; round < warmUps + rounds; round++)
        {
            stage.Frame();
            double start = thread_seconds();
            double sumInC = read_frames(ann.Handle, frames);
            double middle = thread_seconds();
            double sum = ReadFrames(ann, frames);
            inCSharp.Add(thread_seconds() - middle);
            inC.Add(middle - start);
            True(Math.Abs(sum - sumInC) < 1e-3, $"C read {sumInC}, but C# {sum}.");
        }
        static double Microseconds(List<double> times) => times.Skip(warmUps).OrderBy(time => time).ElementAt(rounds / 2) / frames * 1e6;
        double c = Microseconds(inC), cSharp = Microseconds(inCSharp);
        Console.WriteLine(FormattableString.Invariant(
            $"        {ann.ReadCharacters().Count} characters: C {c:F1} us, C# {cSharp:F1} us, {cSharp / c:F2} times"));
        True(cSharp <= 2 * c);
    }

    public static void AFrameAllocatesNothingOverTcp(Stage stage) =>
        AllocatesNothing(stage, Server.Keep(stage, "--crowd", $"{Crowd}").Address, null);

    public static void AFrameAllocatesNothingOverTls(Stage stage)
    {
        Server server = Server.Keep(stage, ["--crowd", $"{Crowd}", .. ConnectionTests.TlsFlags(stage, byAuthority: false)]);
        AllocatesNothing(stage, $"tls://{server.Address}", stage.Own(new X509Certificate2($"{stage.Folder}/cert.pem")));
    }

    public static void AReportAllocatesNothing(Stage stage)
    {
        TroupeClient ann = stage.Player(new Server(stage), "Ann", "highlander");
        stage.Until(() => ann.Report(default, default));
        for (int frame = 1; frame <= 50; frame++)
        {
            stage.Frame();
            long before = GC.GetAllocatedBytesForCurrentThread();
            ann.Report(new(frame / 100.0, 0, 0), new(1, 0, 0));
            Equal(before, GC.GetAllocatedBytesForCurrentThread());
        }
        stage.Until(() => ann.ReadLook().State.Position.X > 0);
    }

    private static void AllocatesNothing(Stage stage, string address, X509Certificate? pinned)
    {
        const int warmUps = 50, frames = 400;
        ClientOptions annsLogin = Stage.Login("Ann"), bobsLogin = Stage.Login("Bob");
        annsLogin.PinnedCertificate = bobsLogin.PinnedCertificate = pinned;
        TroupeClient ann = stage.Connect(address, annsLogin), bob = stage.Connect(address, bobsLogin);
        stage.Until(() => ann.ReadCharacters().Count >= Crowd);
        stage.Release(ann);
        long start = GC.GetAllocatedBytesForCurrentThread();
        Counters counted = ann.ReadStatus().Counters;
        True(GC.GetAllocatedBytesForCurrentThread() > start, "This runtime does not count.");

        int measured = 0;
        for (int frame = 0; measured < frames; frame++)
        {
            True(frame < 2 * frames, "Too many frames had something new.");
            // So that Ann's updates have news to pass over.
            if (frame % 20 == 0) bob.CommandAsync("emote yes");
            stage.Frame();
            (int, int) known = (ann.WordCount, ann.ReadCharacters().Count);
            long before = GC.GetAllocatedBytesForCurrentThread();
            ann.SetControls(heading: frame * 3, Gait.Walk);
            ann.Update();
            double sum = ReadFrames(ann, 1) + (int)ann.Phase;
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            // A newcomer needs an object, and a word that was never seen a string.
            if (frame < warmUps || known != (ann.WordCount, ann.ReadCharacters().Count)) continue;
            True(allocated == 0 && sum > 0, $"Frame {frame} allocated {allocated} bytes.");
            measured++;
        }
        Counters now = ann.ReadStatus().Counters;
        True(now.BytesReceived > counted.BytesReceived + 1000 && now.BytesSent > counted.BytesSent + 100);
        True(now.HashesChecked > counted.HashesChecked);
        Equal((1L, 0L), (now.Joins, now.Mismatches));
    }

    // As read_frames in frame_cost.c.
    private static double ReadFrames(TroupeClient client, int frames)
    {
        double sum = 0;
        for (int frame = 0; frame < frames; frame++)
        {
            foreach (Character row in client.ReadCharacters())
            {
                Vec3 position = row.Position;
                sum += position.X + position.Y + position.Z + row.Yaw + row.Rate
                    + (row.AppearanceKey & 1) + row.Name[0] + row.State[0] + (row.Clip?[0] ?? 0);
                foreach (VitalPercent vital in row.Vitals) sum += vital.Percent;
            }
        }
        return sum;
    }

    [DllImport("frame_cost")] private static extern double thread_seconds();

    [DllImport("frame_cost")] private static extern double read_frames(uint client, int frames);
}
