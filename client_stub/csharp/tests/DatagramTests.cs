namespace Troupe.Tests;

internal static class DatagramTests
{
    public static void FramesAndInputsPassAStalledStream(Stage stage)
    {
        var relay = new Relay(stage, new Server(stage));
        TroupeClient ann = OnDatagrams(stage, relay);
        relay.HoldsStream = true;
        Walk(stage, ann, heading: 90);
        True(ann.ReadStatus().Datagrams);
    }

    public static void PlayGoesOnThroughARelayWithoutUdp(Stage stage)
    {
        var relay = new Relay(stage, new Server(stage), hasUdp: false);
        TroupeClient ann = stage.Connect(relay.Address, Stage.Login("Ann"));
        Walk(stage, ann, heading: 90);
        True(!ann.ReadStatus().Datagrams);
    }

    public static void PlayGoesOnWhenUdpStopsAndTakesItUpAgain(Stage stage)
    {
        var relay = new Relay(stage, new Server(stage));
        TroupeClient ann = OnDatagrams(stage, relay);
        relay.DropsDatagrams = true;
        Walk(stage, ann, heading: 90);
        stage.Until(() => !ann.ReadStatus().Datagrams);
        relay.DropsDatagrams = false;
        stage.Until(() => ann.ReadStatus().Datagrams);
        Walk(stage, ann, heading: 270);
    }

    public static void AnOptionTurnsThemOff(Stage stage)
    {
        var relay = new Relay(stage, new Server(stage));
        ClientOptions login = Stage.Login("Ann");
        login.Datagrams = false;
        TroupeClient ann = stage.Connect(relay.Address, login);
        Walk(stage, ann, heading: 90);
        True(!ann.ReadStatus().Datagrams && relay.Sender == null);
    }

    public static void TheSocketClosesWithTheStream(Stage stage)
    {
        var server = new Server(stage);
        foreach (bool disposes in new[] { false, true })
        {
            var relay = new Relay(stage, server);
            TroupeClient ann = OnDatagrams(stage, relay);
            string ends = $"0100007F:{relay.Sender!.Port:X4} 0100007F:";
            True(File.ReadAllText("/proc/net/udp").Contains(ends));
            if (disposes)
            {
                stage.Release(ann);
                ann.Dispose();
            }
            else
            {
                stage.Do(ann, "quit");
                stage.Until(() => ann.Phase == ClientPhase.Closed);
            }
            True(!File.ReadAllText("/proc/net/udp").Contains(ends));
        }
    }

    private static TroupeClient OnDatagrams(Stage stage, Relay relay)
    {
        TroupeClient ann = stage.Connect(relay.Address, Stage.Login("Ann"));
        stage.Until(() => ann.ReadStatus().Datagrams);
        return ann;
    }

    /// <summary>A look is what the server has confirmed, so it needs both inputs and frames.</summary>
    private static void Walk(Stage stage, TroupeClient ann, double heading)
    {
        double start = ann.ReadLook().State.Position.X;
        ann.SetControls(heading, Gait.Walk);
        stage.Until(() => (ann.ReadLook().State.Position.X - start) * Math.Sign(180 - heading) > 1.5);
        Equal((ClientPhase.Playing, 1L, 0L), (ann.Phase, ann.ReadStatus().Counters.Joins, ann.ReadStatus().Counters.Mismatches));
    }
}
