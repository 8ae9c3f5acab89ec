using System.Diagnostics;
using System.Threading;

namespace Troupe.Tests;

internal static class PlayTests
{
    internal static Character Drawn(this TroupeClient client, string name) => client.ReadCharacters().Single(row => row.Name == name);

    internal static bool Sees(this TroupeClient client, string name) => client.ReadCharacters().Any(row => row.Name == name);

    public static void ANewCharacterIsAsCreatedAndSeesTheVillage(Stage stage)
    {
        ClientOptions login = Stage.Login("Ann");
        login.Create = new() { Looks = { ["gender"] = "female" }, Stats = { ["str"] = 40, ["dex"] = 30, ["int"] = 10 }, Seed = 7 };
        var server = new Server(stage);
        TroupeClient ann = stage.Connect(server.Address, login);
        Equal((ClientPhase.Playing, true), (ann.Phase, ann.ReadStatus().Created));
        Equal((40.0, 45.0), (ann.ReadSheet().Attributes["str"].Base, ann.ReadSheet().Attributes["str"].Effective));
        Equal("female", ann.ReadLook().Appearance.Looks["gender"]);
        stage.Until(() => ann.ReadWho().Contains("Woodcutter") && ann.ReadThings().Count > 0);
        Equal("crate", ann.ReadThings()[0].Key);
        Equal(new Vec3(4, 0, 3), ann.ReadZone().Fixtures.Single(fixture => fixture.Key == "bench_1").Position);
        True(ann.ReadZone("arena").Pvp);
        True(ann.ReadHelp().Any(usage => usage.Group.Length > 0 && usage.Syntax.Contains("equip")));

        login = Stage.Login("Bob");
        login.Create = new() { Template = "round6", Scale = 1.05, Colors = { ["Head"] = new(255, 128, 0) } };
        Appearance bob = stage.Connect(server.Address, login).ReadLook().Appearance;
        Equal((1.05, new Rgb(255, 128, 0)), (bob.Scale, bob.Colors["Head"]));
    }

    public static void ACommandCompletesWithItsResultShowingAndARefusalHasACode(Stage stage)
    {
        TroupeClient ann = stage.Player(new Server(stage), "Ann");
        string? id = stage.Do(ann, "equip robe").Id;
        Equal("robe", ann.ReadSheet().Items.Single(item => item.Id == id).Slot);
        Equal("robe", ann.ReadLook().Appearance.Regions["body"]?.Item);

        Refused("requirement_unmet", () => stage.Do(ann, "equip plate_helm"), "80");
        True(ann.CommandAsync("equip crown_jewels").IsFaulted);
        Refused("not_found", () => stage.Do(ann, "equip crown_jewels"));
        foreach (string line in new[] { "", "fly", "jump; jump", "jump\0; more" }) Refused("bad_request", () => stage.Do(ann, line));
        Refused("too_large", () => stage.Do(ann, new string('a', 1 << 20)));
        Refused("not_found", () => ann.ReadLook("Nobody"), "Nobody");
        Refused("bad_request", () => ann.SetControls(double.NaN), "heading");
        stage.Do(ann, "jump");
    }

    public static void AStructuredCommandTakesIdsAndEntities(Stage stage)
    {
        var server = new Server(stage);
        TroupeClient ann = stage.Player(server, "Ann"), bob = stage.Player(server, "Bob");
        string id = ann.ReadSheet().Items.Single(item => item.Key == "wizards_hat").Id;
        Equal(id, stage.Await(ann.SendAsync(new JsonData { ["command"] = "equip", ["item"] = id, ["slot"] = "head" })).Id);
        Equal("wizards_hat", ann.ReadLook().Appearance.Regions["head"]?.Item);
        stage.Until(() => ann.Sees("Bob") && bob.Sees("Ann"));
        stage.Await(ann.SendAsync(new JsonData { ["command"] = "trade", ["target"] = ann.Drawn("Bob").Entity }));
        stage.Await(bob.SendAsync(new JsonData { ["command"] = "trade", ["target"] = "Ann" }));
        Equal("Ann", bob.ReadOffers()?.Partner);
        Refused("bad_request", () => stage.Await(ann.SendAsync(new JsonData { ["command"] = "fly" })), "fly");
    }

    public static void AnObserverGetsEachEventOnceAndInOrder(Stage stage)
    {
        var server = new Server(stage);
        TroupeClient bob = stage.Player(server, "Bob");
        List<ActionEvent> events = [];
        List<ViewChange> changes = [];
        bob.Acted += events.Add;
        bob.ViewChanged += changes.Add;

        TroupeClient zoya = stage.Player(server, "Зоя");
        List<TroupeException?> ends = [];
        zoya.Closed += ends.Add;
        stage.Until(() => bob.Sees("Зоя"));
        Character seen = bob.Drawn("Зоя"), self = bob.Drawn("Bob");
        stage.Await(Task.WhenAll(zoya.CommandAsync("emote yes"), zoya.CommandAsync("emote no"), zoya.CommandAsync("emote dance")));
        long tick = stage.Do(zoya, "unequip shirt", "equip robe").Tick;
        stage.Until(() => bob.ReadStatus().Tick >= tick && zoya.ReadStatus().Tick >= tick);
        Equal(zoya.ReadLook(tick: tick).ToString(), bob.ReadLook(seen.Entity, tick).ToString());
        True(ReferenceEquals(seen, bob.Drawn("Зоя")));
        Equal(zoya.ReadLook().Appearance.Key, seen.AppearanceKey);
        stage.Do(zoya, "quit");
        stage.Until(() => !bob.Sees("Зоя") && ends.Count > 0);

        Same([null], ends);
        Same(["yes", "no", "dance"], events.Where(each => each.Who == "Зоя").Select(each => each.Key));
        Same(["entered ", "redrawn body", "left "], changes.Where(each => each.Entity == seen.Entity).Select(each => $"{each.Kind} {string.Concat(each.Regions)}"));
        True(ReferenceEquals(self, bob.Drawn("Bob")));
        Equal("Зоя", seen.Name);
    }

    public static void ThePlayerMovesBeforeTheServerKnowsAndNoHashFails(Stage stage)
    {
        var server = new Server(stage, "--crowd", "20");
        TroupeClient ann = stage.Player(server, "Ann"), bob = stage.Player(server, "Bob");
        ann.SetControls(90, Gait.Walk);
        stage.Until(() => ann.Drawn("Ann").Position.X > ann.ReadLook().State.Position.X);
        stage.Until(() => bob.Sees("Ann") && bob.Drawn("Ann") is { State: "walk_fwd", Position.X: > 3 });
        ann.SetControls(90, speed: 0, facing: 180, headPitch: 22.5);
        stage.Until(() => bob.Drawn("Ann") is { Speed: 0, Yaw: 180, HeadPitch: 22.5 });
        stage.Until(() => ann.Drawn("Ann").Position == bob.ReadLook("Ann").State.Position);
        stage.Until(() => ann.ReadStatus().Counters.HashesChecked >= 3 && bob.ReadStatus().Counters.HashesChecked >= 3);
        Equal(0, ann.ReadStatus().Counters.Mismatches + bob.ReadStatus().Counters.Mismatches);
    }

    public static void AGamesOwnPhysicsMovesTheCharacterInAReportedZone(Stage stage)
    {
        TroupeClient ann = stage.Player(new Server(stage), "Ann", "highlander");
        var place = new Vec3(1, 0.5, -1);
        True(!ann.Report(place, default, swimming: true));
        stage.Until(() => ann.Report(place, default, swimming: true) && ann.ReadLook().State.Swimming);
        Equal(place, ann.ReadLook().State.Position);
    }

    public static void EachViewTellsWhenItChanges(Stage stage)
    {
        Server server = Server.Keep(stage);
        TroupeClient ann = stage.Player(server, "Ann", "knight"), bob = stage.Player(server, "Bob", "mage");
        stage.Until(() => ann.Sees("Bob") && bob.Sees("Ann"));
        HashSet<string> told = [];
        ann.SheetChanged += () => told.Add($"gold {ann.ReadSheet().Currencies["gold"]}");
        ann.OffersChanged += () => told.Add($"offered {ann.ReadOffers()?.TheirMoney.GetValueOrDefault("gold")}");
        ann.ChestChanged += () => told.Add($"chest {ann.ReadChest()?.Items.Count}");
        ann.ZonePropertiesChanged += () => told.Add(ann.ReadZoneProperties()["weather"].AsText());
        ann.SpeedChanged += percent => told.Add($"speed {percent}");
        ann.ZoneChanged += zone => told.Add($"zone {zone.Key} {zone.NewContent}");

        stage.Do(ann, "open coffer", "put ruby coffer", "trade Bob");
        stage.Do(bob, "trade Ann", "offer 5 gold");
        stage.Until(() => told.Contains("offered 5"));
        stage.Do(ann, "accept");
        stage.Do(bob, "accept");
        server.Transact(
            """{"op": "apply_effect", "character": "Ann", "effect": "haste", "seconds": 600}""",
            """{"op": "set", "zone": "keep", "property": "weather", "value": "rain"}""");
        stage.Until(() => told.IsSupersetOf(["chest 1", "gold 105", "speed 150", "rain"]));
        server.Transact("""{"op": "teleport", "character": "Ann", "zone": "moor"}""");
        stage.Until(() => told.IsSupersetOf(["zone moor False", "chest "]));
    }

    public static void ScriptsAnswerCallsAndAPlayersTextStaysText(Stage stage)
    {
        Server server = Server.Saltmarsh(stage);
        TroupeClient ann = stage.Player(server, "Ann"), bob = stage.Player(server, "Bob");
        List<Notice> heard = [];
        bob.Noticed += heard.Add;
        const string text = "a; \"b\" \\ ü 😀 \uffff }]";
        stage.Await(ann.SendAsync(new JsonData { ["command"] = "call", ["name"] = "say", ["args"] = new JsonData { ["text"] = text } }));
        stage.Until(() => heard.Any(notice => notice.Topic == "bubble"));
        Equal(text, heard.First(notice => notice.Topic == "bubble").Data["text"].AsText());
        Equal("Sword", stage.Do(ann, """call inspect {"who": "Bob"}""").Result["main_hand"]["name"].AsText());
        Refused("refused", () => stage.Do(ann, "call join"), "Nobody has invited you.");

        List<string?> instances = [];
        ann.InstanceChanged += instances.Add;
        server.Transact("""{"op": "teleport", "character": "Ann", "zone": "crypt", "instance": "ours"}""");
        stage.Until(() => instances.Count == 1);
        stage.Do(ann, "enter stairs");
        stage.Until(() => instances.Count == 2);
        Same(["ours", null], instances);
    }

    public static void AllComesFromUpdateOnTheCallersThread(Stage stage)
    {
        TroupeClient ann = stage.Client(new Server(stage).Address, Stage.Login("Ann"));
        List<(int Thread, bool InUpdate)> places = [];
        void Note() => places.Add((Environment.CurrentManagedThreadId, new StackTrace().ToString().Contains("TroupeClient.Update")));
        async Task Play()
        {
            await ann.Ready;
            Note();
            ann.Acted += action => Note();
            await ann.CommandAsync("emote yes");
            Note();
        }
        stage.Await(Play());
        True(places.Count >= 3 && places.All(place => place == (Environment.CurrentManagedThreadId, true)), string.Join(" ", places));

        var other = new Thread(() => places.Add((0, Record(ann.Update) is InvalidOperationException)));
        other.Start();
        other.Join();
        Equal((0, true), places[^1]);
    }

    public static void AHandlerThatThrowsOrDisposesLosesNoTask(Stage stage)
    {
        TroupeClient ann = stage.Player(new Server(stage), "Ann");
        void Reenter() => ann.Update();
        ann.SheetChanged += Reenter;
        Task<Reply> equipped = ann.CommandAsync("equip robe");
        True(Throws<InvalidOperationException>(() => stage.Until(() => false)).Message.Contains("its own handlers"));
        ann.SheetChanged -= Reenter;
        True(stage.Await(equipped).Id != null);

        // An event comes before the reply to the command that caused it.
        ann.Acted += action =>
        {
            if (action.Who != "Ann") return;
            stage.Release(ann);
            ann.Dispose();
        };
        Refused("disconnected", () => stage.Do(ann, "emote yes"));
        Throws<ObjectDisposedException>(() => ann.ReadCharacters());
    }

    private static Exception? Record(Action action)
    {
        try
        {
            action();
            return null;
        }
        catch (Exception error)
        {
            return error;
        }
    }
}
